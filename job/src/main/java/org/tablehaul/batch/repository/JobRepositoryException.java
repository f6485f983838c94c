package org.tablehaul.batch.repository;

import java.sql.SQLException;
import java.util.regex.Pattern;
import org.springframework.core.NestedExceptionUtils;
import org.tablehaul.base.Failure;
import org.tablehaul.util.Secrets;

/** The job repository could not be read or written. Its last committed state remains valid. */
public final class JobRepositoryException extends Failure {
    /** SQL states for a rejected login, a missing password, database or schema, and a missing privilege. */
    private static final Pattern PERMANENT_SQL_STATES = Pattern.compile("28...|08004|3D000|3F000|42501");

    JobRepositoryException(String location, Exception cause) {
        this(location, cause, NestedExceptionUtils.getMostSpecificCause(cause));
    }

    private JobRepositoryException(String location, Exception cause, Throwable rootCause) {
        super(
                rootCause instanceof SQLException sqlException
                                && PERMANENT_SQL_STATES
                                        .matcher(String.valueOf(sqlException.getSQLState()))
                                        .matches()
                        ? Failure.Kind.PERMANENT
                        : Failure.Kind.TEMPORARY,
                "the job repository " + location + " failed: " + Secrets.redact(String.valueOf(rootCause.getMessage())),
                cause);
    }
}
