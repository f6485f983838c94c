/** HDFS, and any other Hadoop file system. */
@NullMarked
package org.tablehaul.storage.hadoop;

import org.jspecify.annotations.NullMarked;
