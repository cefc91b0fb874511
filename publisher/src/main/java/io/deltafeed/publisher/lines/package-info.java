/** Publishes each table's lines, in one transaction with its checkpoint. */
@NullMarked
package io.deltafeed.publisher.lines;

import org.jspecify.annotations.NullMarked;
