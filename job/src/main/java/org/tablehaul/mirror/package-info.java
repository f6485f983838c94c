/** Tables in other systems that an export keeps equal to its newest snapshot. */
@NullMarked
package org.tablehaul.mirror;

import org.jspecify.annotations.NullMarked;
