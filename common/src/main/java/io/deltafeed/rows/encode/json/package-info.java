/** The formats {@code json} and {@code connect-json}. */
@NullMarked
package io.deltafeed.rows.encode.json;

import org.jspecify.annotations.NullMarked;
