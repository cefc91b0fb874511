/** A one-node Kafka broker in this process, for the demo and the tests. */
@NullMarked
package io.deltafeed.broker;

import org.jspecify.annotations.NullMarked;
