package org.tablehaul.input;

import org.tablehaul.base.Failure;
import org.tablehaul.util.ErrorHint;

/**
 * Thrown for an ambiguity in a file that an {@link InputFileOptions} setting resolves. The cause carries the error hint.
 */
final class OptionRequiredException extends IllegalArgumentException {
    OptionRequiredException(String problem, ErrorHint hint) {
        super(problem, hint.attachTo(Failure.permanent(problem)));
    }
}
