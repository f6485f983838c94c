/** A run's metrics, for Prometheus. */
@NullMarked
package org.tablehaul.metrics;

import org.jspecify.annotations.NullMarked;
