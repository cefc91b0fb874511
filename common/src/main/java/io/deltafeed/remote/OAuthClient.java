package io.deltafeed.remote;

import io.deltafeed.core.Secret;
import java.net.URI;

/**
 * OAuth's client credentials.
 *
 * @param scope empty if none is to be sent
 */
public record OAuthClient(URI tokenEndpoint, String id, Secret secret, String scope) {}
