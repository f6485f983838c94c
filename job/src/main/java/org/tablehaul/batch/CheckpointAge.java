package org.tablehaul.batch;

import java.time.Duration;

/**
 * The scan duration and the age of an export's checkpoint, measured with the Table service's clock.
 *
 * @param scanDuration the scan time that resuming from the checkpoint saves
 * @param idleTime the time since the checkpoint was saved
 */
public record CheckpointAge(Duration scanDuration, Duration idleTime) {}
