/** Who is asking, and which tables they may see. */
@NullMarked
package io.deltafeed.server.access;

import org.jspecify.annotations.NullMarked;
