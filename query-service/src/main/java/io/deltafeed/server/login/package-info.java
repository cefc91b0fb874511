/** Who a request comes from: the holder of a bearer token, or the subject of a token from an OpenID Connect issuer. */
@NullMarked
package io.deltafeed.server.login;

import org.jspecify.annotations.NullMarked;
