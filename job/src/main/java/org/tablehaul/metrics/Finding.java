package org.tablehaul.metrics;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A published series whose value reports a failure. */
record Finding(Metric metric, Map<String, String> labels) {
    private static final List<Metric> METRICS =
            List.of(Metric.RUN_EXIT_CODE, Metric.TABLE_EXIT_CODE, Metric.TABLE_DAMAGED_SNAPSHOTS, Metric.TABLE_MISSING);

    private static final Pattern NONZERO_SAMPLE = Pattern.compile("(\\w++)\\{(.*)} [1-9]\\S*+", Pattern.DOTALL);
    private static final Pattern LABEL = Pattern.compile("(\\w++)=\"((?:[^\"\\\\]++|\\\\.)*+)\"");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

    /** Selects the findings from lines in Prometheus' text format. */
    static List<Finding> parseAll(Stream<String> lines) {
        return lines.map(NONZERO_SAMPLE::matcher)
                .filter(Matcher::matches)
                .flatMap(sampleMatcher -> METRICS.stream()
                        .filter(metric -> metric.getFullName().equals(sampleMatcher.group(1)))
                        .map(metric -> new Finding(metric, parseLabels(sampleMatcher.group(2)))))
                .toList();
    }

    /** Parses labels, and omits those that a Pushgateway adds: {@code job}, and labels with an empty value. */
    private static Map<String, String> parseLabels(String text) {
        Map<String, String> labels = new HashMap<>();
        LABEL.matcher(text)
                .results()
                .filter(labelMatch -> !labelMatch.group(1).equals("job")
                        && !labelMatch.group(2).isEmpty())
                .forEach(labelMatch -> labels.put(
                        labelMatch.group(1),
                        ESCAPE.matcher(labelMatch.group(2))
                                .replaceAll(escapeMatch -> escapeMatch.group(1).equals("n") ? "\n" : "$1")));
        return labels;
    }
}
