/** Row events on Kafka Streams, exactly once. Start at {@link RowEvents}. */
@NullMarked
package io.deltafeed.publisher.rows;

import org.jspecify.annotations.NullMarked;
