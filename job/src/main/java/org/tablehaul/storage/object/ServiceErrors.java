package org.tablehaul.storage.object;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.tablehaul.base.Failure;
import org.tablehaul.util.Secrets;

/** Translates SDK exceptions into the exceptions that {@link ObjectService} specifies. */
public final class ServiceErrors {
    private ServiceErrors() {}

    /** Translates an HTTP error {@code status} that has no request-specific meaning. */
    public static IOException translateStatus(int status, String code, String accessDeniedHint) {
        String response = (status + " " + code).strip();
        if (status == 401 || status == 403) {
            return new NonRetryableServiceException("access is denied (" + response + "). " + accessDeniedHint);
        } else if (status == 408 || status == 409 || status == 429 || (status >= 500 && status != 501)) {
            return new IOException("the service returned " + response);
        }
        return new NonRetryableServiceException(
                "the service rejected the request (" + response + "). Check the location's name and endpoint.");
    }

    /**
     * Translates the exception of a request without a complete response. Returns empty if it is not a network error.
     */
    public static Optional<IOException> translateNetworkError(RuntimeException e) {
        if (Thread.currentThread().isInterrupted()) {
            throw Failure.stopped();
        }
        List<Throwable> causes = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                .toList();
        for (Throwable cause : causes) {
            if (cause instanceof Failure failure) {
                // Thrown by authentication. A permanent Failure could be mistaken for a corrupt file, so convert it.
                return Optional.of(
                        failure.kind() == Failure.Kind.TEMPORARY
                                ? new IOException(failure.getMessage())
                                : new NonRetryableServiceException(failure.getMessage()));
            } else if (cause instanceof InterruptedException) {
                Thread.currentThread().interrupt();
                throw Failure.stopped();
            } else if (cause instanceof CertificateException) {
                return Optional.of(new NonRetryableServiceException(
                        "its TLS certificate is not trusted (" + describeError(cause) + ")"));
            } else if (cause instanceof ConnectException || cause instanceof UnknownHostException) {
                return Optional.of(new ConnectException("cannot connect (" + describeError(cause) + ")"));
            }
        }
        return causes.stream()
                .filter(cause -> cause instanceof IOException || cause instanceof TimeoutException)
                .findFirst()
                .map(cause -> new IOException(describeError(cause)));
    }

    /** Returns the first line of the exception's message, with secrets redacted. */
    public static String describeError(Throwable e) {
        return Secrets.redact(Objects.toString(e.getMessage(), "")
                .lines()
                .findFirst()
                .orElse(e.getClass().getSimpleName()));
    }
}
