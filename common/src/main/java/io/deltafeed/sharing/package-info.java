/** A client of the Delta Sharing protocol, for tables that come from someone else's share. */
@NullMarked
package io.deltafeed.sharing;

import org.jspecify.annotations.NullMarked;
