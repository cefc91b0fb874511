/** What to publish next, and whether that is safe. It knows no Kafka client and starts no thread. */
@NullMarked
package io.deltafeed.publisher.feed;

import org.jspecify.annotations.NullMarked;
