/** How far a table has been published, as it is stored in Kafka. */
@NullMarked
package io.deltafeed.publisher.checkpoint;

import org.jspecify.annotations.NullMarked;
