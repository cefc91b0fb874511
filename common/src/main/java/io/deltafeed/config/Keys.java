package io.deltafeed.config;

import java.util.List;

/** The keys that each level of the file may have. They stand together so that a misplaced key can be told its level. */
enum Keys {
    TOP("at the top", """
            version host port endpoint publicUrl ssl signingKey authorization recipients metrics limits storage kafka
            publisher schemaRegistry unityCatalog glue remoteShares shares preSignedUrlTimeoutSeconds
            temporaryCredentialValiditySeconds evaluateJsonPredicateHints requestTimeoutSeconds queryTablePageSizeLimit
            queryTablePageTokenTtlMs refreshTokenTtlMs deltaTableCacheSize stalenessAcceptable evaluatePredicateHints
            evaluateJsonPredicateHintsV2
            """),
    SSL("under 'ssl'", "selfSigned certificateFile certificateKeyFile certificatePasswordFile"),
    LIMITS("under 'limits'", "responsesPerRecipient waitingRequests spillMegabytes"),
    TOKEN_HOLDER("under 'authorization' or 'metrics'", Common.TOKEN + " tokens"),
    RECIPIENT("in an entry of 'recipients'", "name shares oidc " + Common.TOKEN + " tokens"),
    TOKEN("in an entry of 'tokens'", "name " + Common.TOKEN),
    OIDC("under 'oidc'", "issuer audience subjectClaim subject jwksUrl caFile tokenEndpoint clientId scope"),
    S3(
            "in an entry of 'storage' for S3",
            Common.STORE + " region pathStyle accessKey secretKey sessionToken roleArn stsEndpoint requesterPays"),
    AZURE("in an entry of 'storage' for Azure", Common.STORE + " accountKey"),
    GCS("in an entry of 'storage' for GCS", Common.STORE + " credentialsFile signingAccount accessKey secretKey"),
    PUBLISHER(
            "under 'publisher'",
            "name host port pollIntervalMs listIntervalSeconds checkpointPartitions replicationFactor maxBytesPerSecond"),
    REGISTRY("under 'schemaRegistry'", "url username password token headers caFile autoRegister"),
    CATALOG(
            "under 'unityCatalog'",
            "url token tokenEndpoint clientId clientSecret scope caFile credentials checkIntervalSeconds"),
    GLUE("under 'glue'", "region endpoint catalogId accessKey secretKey sessionToken checkIntervalSeconds"),
    REMOTE_SHARES("under 'remoteShares'", "pollIntervalSeconds privateHosts caFile"),
    SHARE("in an entry of 'shares'", "name schemas"),
    SCHEMA("in an entry of 'schemas'", "name tables discover"),
    TABLE("in an entry of 'tables'", "name location id " + Common.TABLE),
    DISCOVER("under 'discover'", "location include exclude intervalSeconds defaults"),
    DEFAULTS("under 'defaults'", Common.TABLE),
    POLICY("under 'policy'", "include exclude excludeIfPresent mask hashKey where"),
    PUBLISH("under 'publish'", "topic partitions topicConfig format feed from urls lines recover paused rows"),
    ROWS("under 'rows'", """
            topic partitions topicConfig keys columns format envelope timestamps nested nan tableInKey duplicateKeys
            unchanged heal progressTopic rejectsTopic maxRowsPerSecond
            """);

    private static final class Common {
        static final String TOKEN = "bearerToken bearerTokenSha256 expirationTime";
        static final String STORE = "prefix endpoint publicEndpoint";
        static final String TABLE =
                "auxiliaryLocations historyShared startVersion accessModes served keys policy publish cdfEnabled";
    }

    private final String place;

    @SuppressWarnings("ImmutableEnumChecker") // List.of gives an immutable list.
    private final List<String> names;

    Keys(String place, String names) {
        this.place = place;
        this.names = List.of(names.strip().split("\\s+"));
    }

    /** Where the level is, in the words of a message, such as "under 'publish'". */
    String place() {
        return place;
    }

    List<String> names() {
        return names;
    }

    boolean isOfStorage() {
        return this == S3 || this == AZURE || this == GCS;
    }
}
