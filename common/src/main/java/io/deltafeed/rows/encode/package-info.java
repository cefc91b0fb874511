/** The third stage: keys and row images as bytes, and the envelope that makes events of them. */
@NullMarked
package io.deltafeed.rows.encode;

import org.jspecify.annotations.NullMarked;
