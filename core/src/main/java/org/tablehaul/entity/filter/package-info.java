/** The service's OData filters: their syntax tree, and its evaluation on a block of entities. */
@NullMarked
package org.tablehaul.entity.filter;

import org.jspecify.annotations.NullMarked;
