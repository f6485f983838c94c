/** The command line interface: it parses options, runs commands, and produces output and exit codes. */
@NullMarked
package org.tablehaul.cli;

import org.jspecify.annotations.NullMarked;
