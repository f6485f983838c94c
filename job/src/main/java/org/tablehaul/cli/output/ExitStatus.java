package org.tablehaul.cli.output;

import java.util.Locale;
import org.tablehaul.base.Failure;
import org.tablehaul.batch.TableJobResult;

/** A command's exit status, in ascending order of precedence. */
public enum ExitStatus {
    DONE(0),
    /** The data differs, or some entities were rejected. */
    DIFFERS(3),
    /** A permanent failure, which a rerun does not fix. */
    FAILED(1),
    USAGE(2),
    /** A temporary failure, after which the same command resumes the run. */
    TEMPORARY(75),
    /** Stopped by a signal after a checkpoint. The JVM sets the exit code to 130 or 143, depending on the signal. */
    STOPPED(143);

    private final int code;

    ExitStatus(int code) {
        this.code = code;
    }

    public int getCode() {
        return code;
    }

    public ExitStatus combineWith(ExitStatus other) {
        return compareTo(other) >= 0 ? this : other;
    }

    /** Returns the name that JSON results and logs use. */
    String getLabel() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static ExitStatus of(Failure failure) {
        return switch (failure.kind()) {
            case PERMANENT, UNEXPECTED -> FAILED;
            case INVALID_SETTING -> USAGE;
            case TEMPORARY -> TEMPORARY;
            case STOPPED -> STOPPED;
        };
    }

    static ExitStatus of(TableJobResult<?> result) {
        return result.failure().map(ExitStatus::of).orElse(result.isSuccess() ? DONE : DIFFERS);
    }
}
