/** The second stage: a split's rows as batches of columns, in the types of the table's schema. */
@NullMarked
package io.deltafeed.rows.read;

import org.jspecify.annotations.NullMarked;
