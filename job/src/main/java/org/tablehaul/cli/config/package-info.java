/** Settings from environment variables and the config file, and the credentials that they name. */
@NullMarked
package org.tablehaul.cli.config;

import org.jspecify.annotations.NullMarked;
