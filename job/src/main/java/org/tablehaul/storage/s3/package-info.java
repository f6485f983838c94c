/** Amazon S3 and S3-compatible servers. */
@NullMarked
package org.tablehaul.storage.s3;

import org.jspecify.annotations.NullMarked;
