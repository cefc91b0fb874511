/** The two change queries: what they may ask, and which lines answer them. Start at {@link SharedHistory}. */
@NullMarked
package io.deltafeed.changes;

import org.jspecify.annotations.NullMarked;
