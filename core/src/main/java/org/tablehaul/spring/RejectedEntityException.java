package org.tablehaul.spring;

import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;

/**
 * Thrown if one entity is invalid or conflicts with an existing entity. It is the only write error that a skip policy
 * may skip.
 */
public final class RejectedEntityException extends Failure {
    RejectedEntityException(Entity entity, String reason) {
        super(
                Kind.PERMANENT,
                "cannot write " + entity.key() + ": " + reason
                        + ". Set onConflict or onRejected on the writer's builder to handle such entities.",
                null);
    }
}
