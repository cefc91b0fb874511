/** Reads row events ahead of the topology, on worker threads. Nothing here writes a record. */
@NullMarked
package io.deltafeed.publisher.rows.reading;

import org.jspecify.annotations.NullMarked;
