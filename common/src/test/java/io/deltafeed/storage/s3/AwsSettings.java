package io.deltafeed.storage.s3;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The AWS SDK's system properties for one test. Its chains can reach neither the user's files nor a metadata address. */
final class AwsSettings implements AutoCloseable {
    /** The machine's environment comes early in the SDK's chains, and a test cannot take it away. */
    static final String ARE_NOT_IN_THE_ENVIRONMENT = "io.deltafeed.storage.s3.AwsSettings#areNotInTheEnvironment";

    private final Map<String, String> before = new HashMap<>();

    /** @param folder where the profile files {@code config} and {@code credentials} are looked for */
    AwsSettings(Path folder) {
        set("aws.disableEc2Metadata", "true");
        set("aws.configFile", folder.resolve("config").toString());
        set("aws.sharedCredentialsFile", folder.resolve("credentials").toString());
    }

    static boolean areNotInTheEnvironment() {
        return System.getenv().keySet().stream()
                .noneMatch(name -> name.matches("AWS_(ACCESS_KEY_ID|(DEFAULT_)?REGION|PROFILE|ROLE_ARN|CONTAINER_.*)"));
    }

    void set(String property, String value) {
        String replaced = System.setProperty(property, value);
        if (!before.containsKey(property)) {
            before.put(property, replaced);
        }
    }

    @Override
    public void close() {
        before.forEach((property, value) -> {
            if (value == null) {
                System.clearProperty(property);
            } else {
                System.setProperty(property, value);
            }
        });
    }
}
