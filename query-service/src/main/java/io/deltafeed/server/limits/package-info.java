/** How much may be under way at once. */
@NullMarked
package io.deltafeed.server.limits;

import org.jspecify.annotations.NullMarked;
