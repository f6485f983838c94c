/** One class for each command, which maps its options to a job and prints the result. */
@NullMarked
package org.tablehaul.cli.command;

import org.jspecify.annotations.NullMarked;
