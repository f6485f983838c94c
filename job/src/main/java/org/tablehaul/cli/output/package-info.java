/** Everything that the command line prints: results, progress, errors and exit codes. */
@NullMarked
package org.tablehaul.cli.output;

import org.jspecify.annotations.NullMarked;
