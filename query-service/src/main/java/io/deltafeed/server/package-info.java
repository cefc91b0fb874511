/** The query service: the Delta Sharing protocol on Spring Boot. {@link io.deltafeed.server.QueryService} starts it. */
@NullMarked
package io.deltafeed.server;

import org.jspecify.annotations.NullMarked;
