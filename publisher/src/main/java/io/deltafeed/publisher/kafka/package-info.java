/** Everything that speaks to Kafka: clients, topics, transactions and the consumer group. */
@NullMarked
package io.deltafeed.publisher.kafka;

import org.jspecify.annotations.NullMarked;
