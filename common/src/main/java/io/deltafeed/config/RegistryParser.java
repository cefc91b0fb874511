package io.deltafeed.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Secret;
import io.deltafeed.registry.RegistryConfig;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;

/** Reads {@code schemaRegistry}. */
final class RegistryParser {
    private static final String AUTHORIZATION = "Authorization";

    private RegistryParser() {}

    static RegistryConfig parse(Setting setting) {
        Section registry = setting.section(Keys.REGISTRY);
        Map<String, Secret> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Section given = registry.get("headers").anyKeys();
        given.keys()
                .forEach(name -> headers.put(
                        name, header(given.get(name), name, given.get(name).text())));

        Setting token = registry.get("token");
        if (registry.get("username").hasValue() || registry.get("password").hasValue()) {
            if (token.hasValue()) {
                throw token.error("cannot stand beside 'username' and 'password'. Give one login");
            }
            String login = registry.get("username").text() + ":"
                    + registry.get("password").text();
            headers.put(
                    AUTHORIZATION, new Secret("Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8))));
        } else if (token.hasValue()) {
            headers.put(AUTHORIZATION, header(token, AUTHORIZATION, "Bearer " + token.text()));
        }
        return new RegistryConfig(
                registry.get("url").baseUrl(),
                headers,
                registry.get("caFile").optional(Setting::path),
                registry.get("autoRegister").flag(true));
    }

    private static Secret header(Setting setting, String name, String value) {
        try {
            HttpRequest.newBuilder().header(name, value);
            return new Secret(value);
        } catch (IllegalArgumentException quotesTheValue) {
            throw setting.error("cannot be sent as an HTTP header");
        }
    }
}
