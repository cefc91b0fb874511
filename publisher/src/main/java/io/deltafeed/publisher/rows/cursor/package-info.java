/** How far a table's row events have been published, as it is stored in Kafka. */
@NullMarked
package io.deltafeed.publisher.rows.cursor;

import org.jspecify.annotations.NullMarked;
