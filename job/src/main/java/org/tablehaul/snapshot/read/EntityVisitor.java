package org.tablehaul.snapshot.read;

import java.io.IOException;
import org.tablehaul.entity.EntityBlock;

/** Consumes entities, and returns whether the read should continue. */
public interface EntityVisitor {
    boolean visit(EntityBlock entities) throws IOException;
}
