/** The {@code changes} command: one table's events on standard output, without Kafka. */
@NullMarked
package io.deltafeed.export;

import org.jspecify.annotations.NullMarked;
