package org.tablehaul.cli.option;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.tablehaul.base.Failure;
import org.tablehaul.ratelimit.Limits;
import picocli.CommandLine.Option;

/** Options that limit the request rate and concurrency. */
final class RateLimitOptions {
    private static final int MAX_CONCURRENCY = 512;

    @Option(
            names = "--max-rate",
            paramLabel = "N|unlimited",
            defaultValue = "" + Limits.DEFAULT_MAX_RATE,
            order = 40,
            description =
                    "Entities per second for the entire run. An account serves 20000 in all, shared with your application."
                            + " `unlimited` also allows several requests on one partition. Default: 16000.")
    String maxRate;

    @Option(
            names = "--concurrency",
            paramLabel = "N",
            order = 41,
            description = "The maximum number of requests in flight. Default: adaptive.")
    @Nullable
    Integer concurrency;

    Limits toLimits() {
        OptionalInt maxConcurrency = concurrency == null
                ? OptionalInt.empty()
                : OptionalInt.of(OptionValues.requireInRange("--concurrency", concurrency, 1, MAX_CONCURRENCY));
        if (maxRate.equalsIgnoreCase("unlimited")) {
            return new Limits(OptionalInt.empty(), maxConcurrency);
        } else if (!maxRate.matches("[1-9]\\d{0,8}")) {
            throw Failure.usage("--max-rate must be a positive integer or `unlimited`, not " + maxRate);
        }
        return new Limits(OptionalInt.of(Integer.parseInt(maxRate)), maxConcurrency);
    }
}
