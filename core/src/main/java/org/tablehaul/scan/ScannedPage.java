package org.tablehaul.scan;

import org.tablehaul.entity.EntityBlock;

/**
 * One page of a scan's results.
 *
 * @param entities may be empty
 * @param positionAfter the position from which a resumed scan returns exactly the entities not delivered up to and including
 *     this page
 * @param shouldDiscardEarlierPages whether the scan has restarted, as when the service proves unordered after a split. The
 *     consumer must then discard all earlier pages, including those of earlier attempts
 */
public record ScannedPage(EntityBlock entities, ScanPosition positionAfter, boolean shouldDiscardEarlierPages) {}
