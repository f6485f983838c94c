package org.tablehaul.format.parquet;

import org.tablehaul.entity.EdmType;

/** Receives one property's values in row order, in the representations that a block's column uses. */
interface ValueSink {
    void addNumber(int rowIndex, EdmType type, long number);

    void addBytes(int rowIndex, EdmType type, byte[] bytes, int offset, int length);

    /** Adds a String with unpaired surrogates, which UTF-8 cannot encode. */
    void addWithLoneSurrogates(int rowIndex, String text);
}
