/** A store over any object service: the logic that Blob storage and S3 share. */
@NullMarked
package org.tablehaul.storage.object;

import org.jspecify.annotations.NullMarked;
