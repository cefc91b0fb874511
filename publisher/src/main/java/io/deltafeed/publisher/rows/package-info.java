/** Row events on Kafka Streams, exactly once. Start at {@link RowPublisher}. */
@NullMarked
package io.deltafeed.publisher.rows;

import org.jspecify.annotations.NullMarked;
