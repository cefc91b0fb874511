/** Compares a table's topics with the table, while publishers run. It only reads. */
@NullMarked
package io.deltafeed.publisher.verify;

import org.jspecify.annotations.NullMarked;
