/** Delta's values as JSON bytes, plain or as Kafka Connect reads them. */
@NullMarked
package io.deltafeed.rows.json;

import org.jspecify.annotations.NullMarked;
