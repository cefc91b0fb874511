/** Events as Avro, in Confluent's wire format. Internal. */
@NullMarked
package io.deltafeed.rows.encode.avro;

import org.jspecify.annotations.NullMarked;
