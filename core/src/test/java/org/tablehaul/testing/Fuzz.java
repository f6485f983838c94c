package org.tablehaul.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import java.util.regex.Pattern;
import org.tablehaul.base.Failure;

/**
 * Passes {@link Mutations} of a valid sample to a parser. Each must produce a result or a {@link Failure} with a
 * user-readable message. {@code -Dfuzz.times=100} multiplies the number of rounds by 100.
 */
public final class Fuzz {
    private static final int ROUND_MULTIPLIER = Integer.getInteger("fuzz.times", 1);
    private static final Duration TIMEOUT = Duration.ofMinutes(10);
    private static final Pattern INTERNAL_DETAILS =
            Pattern.compile("Exception|java\\.[a-z]+\\.|org\\.tablehaul|Source:|^unexpected");

    /** Parses the input, and uses the result as the product would. */
    public interface Parser {
        void parse(Input input) throws IOException;
    }

    /** One mutation. */
    public static final class Input {
        private final byte[] bytes;

        private Input(byte[] bytes) {
            this.bytes = bytes;
        }

        public byte[] getBytes() {
            return bytes.clone();
        }

        public String getText() {
            return new String(bytes, UTF_8);
        }
    }

    private interface Mutator {
        byte[] mutate(byte[] sample, Random random) throws IOException;
    }

    private Fuzz() {}

    public static void fuzzText(String sample, int roundCount, Parser parser) {
        runRounds(sample.getBytes(UTF_8), roundCount * ROUND_MULTIPLIER, Mutations::mutateBytes, parser);
    }

    public static void fuzzJson(String sample, int roundCount, Parser parser) {
        runRounds(
                sample.getBytes(UTF_8),
                roundCount * ROUND_MULTIPLIER,
                (json, random) -> random.nextInt(3) == 0
                        ? Mutations.mutateBytes(json, random)
                        : Mutations.mutateNodes(json, random),
                parser);
    }

    private static void runRounds(byte[] sample, int roundCount, Mutator mutator, Parser parser) {
        assertTimeoutPreemptively(TIMEOUT, () -> {
            parser.parse(new Input(sample));
            Random random = new Random(1);
            int rejectedCount = 0;
            for (int round = 0; round < roundCount; round++) {
                Input input = new Input(mutator.mutate(sample, random));
                try {
                    parser.parse(input);
                } catch (Failure e) {
                    assertThat(e.getMessage())
                            .as("round %d", round)
                            .isNotBlank()
                            .doesNotContainPattern(INTERNAL_DETAILS);
                    rejectedCount++;
                } catch (IOException | RuntimeException | AssertionError e) {
                    throw new AssertionError(
                            String.format("round %d threw %s on %.3000s", round, e, input.getText()), e);
                }
            }
            assertThat(rejectedCount).as("inputs rejected").isStrictlyBetween(0, roundCount);
        });
    }
}
