/** The groups of options that commands share, as picocli mixins. */
@NullMarked
package org.tablehaul.cli.option;

import org.jspecify.annotations.NullMarked;
