/**
 * Parquet's pages as batches of values and levels, for data files and log checkpoints. It knows nothing of Delta. A
 * malformed file surfaces as an {@link java.io.IOException} or as a runtime exception of a decoder.
 */
@NullMarked
package io.deltafeed.parquet;

import org.jspecify.annotations.NullMarked;
