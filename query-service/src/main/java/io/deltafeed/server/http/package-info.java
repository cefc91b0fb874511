/** What every route has in common: reading a request, reporting a failure, the audit line. */
@NullMarked
package io.deltafeed.server.http;

import org.jspecify.annotations.NullMarked;
