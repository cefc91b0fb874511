/** Tails tables into Kafka, exactly once. Start at {@link Publisher}. */
@NullMarked
package io.deltafeed.publisher;

import org.jspecify.annotations.NullMarked;
