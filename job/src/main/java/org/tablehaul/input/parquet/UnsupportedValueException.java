package org.tablehaul.input.parquet;

/**
 * Thrown for a column or value that is valid Parquet but cannot be stored in a table. The message gives the cause and
 * the fix.
 */
final class UnsupportedValueException extends RuntimeException {
    UnsupportedValueException(String message) {
        super(message);
    }
}
