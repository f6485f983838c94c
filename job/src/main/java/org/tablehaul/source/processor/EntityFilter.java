package org.tablehaul.source.processor;

import org.springframework.batch.infrastructure.item.ItemProcessor;
import org.tablehaul.snapshot.read.EntitySelector;
import org.tablehaul.source.InputBlock;

/**
 * Removes the entities that do not match the filter and the key lists of {@code selector}. It returns an empty block
 * rather than null, so that a writer still receives {@link InputBlock#discardsEarlier}. The selection of properties is
 * not applied.
 */
public record EntityFilter(EntitySelector selector) implements ItemProcessor<InputBlock, InputBlock> {
    @Override
    public InputBlock process(InputBlock block) {
        return block.select(selector.findMatchingRows(block.entities()));
    }
}
