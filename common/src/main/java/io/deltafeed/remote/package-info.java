/** Internal: what the calls to a schema registry, a catalog and a token issuer have in common. */
@NullMarked
package io.deltafeed.remote;

import org.jspecify.annotations.NullMarked;
