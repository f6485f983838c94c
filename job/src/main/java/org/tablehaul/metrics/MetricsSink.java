package org.tablehaul.metrics;

import java.io.IOException;
import java.util.Collection;
import java.util.List;

/** A destination for metrics. It keeps every series that an update omits, whichever process wrote it. */
interface MetricsSink {
    void publish(Collection<MetricUpdate> updates) throws IOException;

    List<Finding> readFindings() throws IOException;

    /** Returns the address for use in warnings, without a password. */
    String getLocation();
}
