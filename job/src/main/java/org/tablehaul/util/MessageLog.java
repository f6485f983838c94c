package org.tablehaul.util;

import org.tablehaul.base.Failure;

/** Receives the messages of a command that runs without a job. The command line prints them. */
public interface MessageLog {
    void log(String message);

    void warn(String message);

    /** Reports a {@code failure} that affects one table only, after which the command continues. */
    void error(Failure failure);

    /** Returns {@code message} followed by the text of {@code hint}, with {@code arguments} inserted into it. */
    String appendHint(String message, ErrorHint hint, Object... arguments);
}
