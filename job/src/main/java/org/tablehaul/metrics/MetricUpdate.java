package org.tablehaul.metrics;

import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.Map;

/** New metric values for one table or for the run. An omitted metric keeps its previous value. */
record MetricUpdate(Map<String, String> labels, Map<Metric, Number> values) {
    MetricSnapshots toGauges() {
        Labels seriesLabels = Labels.of(List.copyOf(labels.keySet()), List.copyOf(labels.values()));
        MetricSnapshots.Builder gauges = MetricSnapshots.builder();
        values.forEach((metric, value) -> gauges.metricSnapshot(GaugeSnapshot.builder()
                .name(metric.getFullName())
                .help(metric.help)
                .dataPoint(new GaugeDataPointSnapshot(value.doubleValue(), seriesLabels, null))
                .build()));
        return gauges.build();
    }
}
