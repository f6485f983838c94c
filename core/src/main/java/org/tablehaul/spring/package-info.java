/** A Spring Batch reader and writer for Azure Table Storage. Start with {@link org.tablehaul.spring.TableItemReaderBuilder} or {@link org.tablehaul.spring.TableItemWriterBuilder}. */
@NullMarked
package org.tablehaul.spring;

import org.jspecify.annotations.NullMarked;
