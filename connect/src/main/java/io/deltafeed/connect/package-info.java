/** A Kafka Connect source for Delta Lake tables. {@code docs/connect.md} is its manual. */
@NullMarked
package io.deltafeed.connect;

import org.jspecify.annotations.NullMarked;
