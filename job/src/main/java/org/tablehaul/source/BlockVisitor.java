package org.tablehaul.source;

import java.io.IOException;

/** Consumes the blocks of one pass over a source. */
public interface BlockVisitor {
    /** Returns whether the pass should continue. */
    boolean visit(InputBlock block) throws IOException;
}
