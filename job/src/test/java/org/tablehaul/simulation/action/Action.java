package org.tablehaul.simulation.action;

import java.io.IOException;
import org.tablehaul.simulation.CommandRunner;

/** One kind of step. {@code Simulation} picks actions by weight; an action runs commands through {@link CommandRunner}. */
public interface Action {
    /** Returns false, and changes nothing, if the action does not apply to the current state. */
    boolean tryRun() throws IOException;
}
