/** Reads Parquet files from any row, holding one page of each column, and writes their rows as JSON. */
@NullMarked
package io.deltafeed.rows.parquet;

import org.jspecify.annotations.NullMarked;
