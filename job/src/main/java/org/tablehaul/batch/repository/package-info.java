/** The job repository: Spring Batch's tables, the task table, and locks. */
@NullMarked
package org.tablehaul.batch.repository;

import org.jspecify.annotations.NullMarked;
