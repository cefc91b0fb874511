package io.deltafeed.testkit;

import static java.util.stream.Collectors.joining;

import java.util.Map;

/** Properties for a broker that asks for a login, and for its clients. */
public final class SecuredBroker {
    private static final String PLAIN_LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    private SecuredBroker() {}

    /** Clients log in with SASL/PLAIN as one of these users, and may do only what an ACL allows. */
    public static Map<String, String> settings(Map<String, String> passwordsByUser) {
        String users = passwordsByUser.entrySet().stream()
                .map(user -> "user_%s=\"%s\"".formatted(user.getKey(), user.getValue()))
                .collect(joining(" "));
        return Map.of(
                "listener.security.protocol.map", "CLIENT:SASL_PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "listener.name.client.plain.sasl.jaas.config", PLAIN_LOGIN + users + ";",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS");
    }

    /** The client properties that log in to a broker with those {@link #settings}. */
    public static Map<String, String> login(String user, String password) {
        return Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", PLAIN_LOGIN + "username=\"%s\" password=\"%s\";".formatted(user, password));
    }
}
