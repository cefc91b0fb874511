/** The query service's certificate. */
@NullMarked
package io.deltafeed.server.tls;

import org.jspecify.annotations.NullMarked;
