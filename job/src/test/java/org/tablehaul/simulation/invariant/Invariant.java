package org.tablehaul.simulation.invariant;

import java.io.IOException;
import org.tablehaul.simulation.CommandRunner;
import org.tablehaul.simulation.Round;

/** A property that {@link CommandRunner} checks after each {@link Round}. It throws an {@link AssertionError} if violated. */
public interface Invariant {
    void check(Round round) throws IOException;
}
