package io.deltafeed.connect;

import java.util.List;
import org.apache.kafka.common.config.ConfigDef;

/**
 * One of the connector's properties. Most are settings of the configuration file, under the last word of their name.
 *
 * @param name a mask's is followed by a column
 */
record Property(String name, ConfigDef.Type type, Place place, String help) {
    /** The part of the configuration file that it stands for. */
    enum Place {
        /** The file has no such setting. */
        CONNECTOR("Connector"),
        DISCOVER("Many tables"),
        TABLE("Events"),
        PUBLISH("Events"),
        ROWS("Events"),
        POLICY("Policy"),
        STORAGE("Storage"),
        CATALOG("Unity Catalog"),
        GLUE("Glue"),
        SHARES("Shares");

        private final String group;

        Place(String group) {
            this.group = group;
        }

        /** Whether {@code tables.NAME.} may come before its properties. */
        boolean isOfTable() {
            return this == TABLE || this == PUBLISH || this == ROWS || this == POLICY;
        }
    }

    static final String LOCATION = "location";
    static final String DISCOVER_LOCATION = "discover.location";
    static final String TOPIC = "topic";
    static final String TOPIC_PREFIX = "topic.prefix";
    static final String HEARTBEAT_TOPIC = "heartbeat.topic";
    static final String NAMESPACE = "namespace";
    static final String TABLE = "table";
    static final String NAN = "nan";
    static final String MEMORY = "memory.megabytes";
    static final String SPILL_DIRECTORY = "spill.directory";
    static final String MASK = "policy.mask.";

    static final List<Property> ALL = List.of(
            text(
                    LOCATION,
                    Place.CONNECTOR,
                    "One table: a path, a URI, a name in a catalog, or PROFILE#share.schema.table."),
            text(TOPIC, Place.ROWS, "The topic of the events."),
            text(TOPIC_PREFIX, Place.CONNECTOR, "In the place of topic: what comes before each table's name."),
            text(HEARTBEAT_TOPIC, Place.CONNECTOR, "The topic of the records that only move an offset."),
            text(NAMESPACE, Place.CONNECTOR, "The two names that come before a table's own in its events."),
            text(TABLE, Place.CONNECTOR, "The name of the table at location. By default it is that of its folder."),
            text(NAN, Place.CONNECTOR, "What becomes of NaN and the infinities: stop, null or send."),
            text(MEMORY, Place.CONNECTOR, "The heap that all deltafeed tasks of a worker share."),
            text(SPILL_DIRECTORY, Place.CONNECTOR, "Where a version is sorted that does not fit in memory."),
            text(
                    DISCOVER_LOCATION,
                    Place.DISCOVER,
                    "In the place of location: a folder of tables, or uc://catalog.schema."),
            list("discover.include", Place.DISCOVER, "The names of the tables to follow, with * and ?."),
            list("discover.exclude", Place.DISCOVER, "The names of the tables to leave out, with * and ?."),
            text("discover.intervalSeconds", Place.DISCOVER, "How often to look for tables."),
            list("keys", Place.TABLE, "The columns that identify a row."),
            text("from", Place.PUBLISH, "Where to begin: earliest, latest, snapshot, a version or a time."),
            text("feed", Place.PUBLISH, "Where changes are read: changes, files or auto."),
            list("columns", Place.ROWS, "The columns to send. By default all are sent."),
            text("envelope", Place.ROWS, "The form of an event: debezium or flat."),
            text("timestamps", Place.ROWS, "The form of a timestamp: micros, millis or text."),
            text("nested", Place.ROWS, "The form of structs, arrays and maps: native or json."),
            text("tableInKey", Place.ROWS, "Whether each key names its table, so that tables can share a topic."),
            text("duplicateKeys", Place.ROWS, "What happens if different rows have one key: stop or allow."),
            text("unchanged", Place.ROWS, "What happens to a row that is written again as it was: auto, send or skip."),
            list("policy.include", Place.POLICY, "The only columns that may leave."),
            list("policy.exclude", Place.POLICY, "Columns that must not leave."),
            list("policy.excludeIfPresent", Place.POLICY, "Columns that must not leave, and that a table may lack."),
            text(MASK, Place.POLICY, "What leaves in the place of a column: hash or nullify."),
            secret("policy.hashKey", Place.POLICY, "The secret of the hashes."),
            text("policy.where", Place.POLICY, "An SQL condition that a row must meet to leave."),
            text(
                    "storage.prefix",
                    Place.STORAGE,
                    "The locations that these settings are for. By default it is the connector's."),
            text("storage.endpoint", Place.STORAGE, "The URL of a store that is not the cloud's own."),
            text("storage.region", Place.STORAGE, "The region of an S3 bucket."),
            text("storage.pathStyle", Place.STORAGE, "Whether an S3 bucket is named in the path, and not in the host."),
            text("storage.accessKey", Place.STORAGE, "The access key for S3 or GCS."),
            secret("storage.secretKey", Place.STORAGE, "The secret of the access key."),
            secret("storage.sessionToken", Place.STORAGE, "The session token of a temporary access key."),
            text("storage.roleArn", Place.STORAGE, "A role to assume for S3."),
            text("storage.stsEndpoint", Place.STORAGE, "Where that role is assumed."),
            text(
                    "storage.requesterPays",
                    Place.STORAGE,
                    "Whether to pay for requests to an S3 bucket that asks for it."),
            secret("storage.accountKey", Place.STORAGE, "The key of an Azure storage account."),
            text("storage.credentialsFile", Place.STORAGE, "The key file of a Google service account."),
            text("unityCatalog.url", Place.CATALOG, "The address of the catalog."),
            secret("unityCatalog.token", Place.CATALOG, "A bearer token for the catalog."),
            text("unityCatalog.tokenEndpoint", Place.CATALOG, "In the place of a token: where a client logs in."),
            text("unityCatalog.clientId", Place.CATALOG, "The id of that client."),
            secret("unityCatalog.clientSecret", Place.CATALOG, "The secret of that client."),
            text("unityCatalog.scope", Place.CATALOG, "The scope that the client asks for."),
            text("unityCatalog.caFile", Place.CATALOG, "The certificates by which to trust the catalog."),
            text("unityCatalog.credentials", Place.CATALOG, "Whose credentials read the files: vended or own."),
            text("unityCatalog.checkIntervalSeconds", Place.CATALOG, "How often a table's name is looked up again."),
            text("glue.region", Place.GLUE, "The region of the Glue catalog."),
            text("glue.endpoint", Place.GLUE, "The URL of Glue, if it is not the region's own."),
            text("glue.catalogId", Place.GLUE, "The account whose catalog it is."),
            text("glue.accessKey", Place.GLUE, "The access key for Glue."),
            secret("glue.secretKey", Place.GLUE, "The secret of the access key."),
            secret("glue.sessionToken", Place.GLUE, "The session token of a temporary access key."),
            text("glue.checkIntervalSeconds", Place.GLUE, "How often a table's name is looked up again."),
            text("remoteShares.pollIntervalSeconds", Place.SHARES, "How often a share is asked for a table's version."),
            list("remoteShares.privateHosts", Place.SHARES, "The private hosts at which a share's files may lie."),
            text("remoteShares.caFile", Place.SHARES, "More certificates by which to trust a share."));

    /** For the worker, which shows it in forms, and hides the values of secrets. Defaults are the parsers' business. */
    static ConfigDef definition() {
        ConfigDef definition = new ConfigDef();
        for (Property property : ALL) {
            if (!property.name.equals(MASK)) {
                definition.define(
                        property.name,
                        property.type,
                        null,
                        ConfigDef.Importance.MEDIUM,
                        property.help,
                        property.place.group,
                        definition.names().size(),
                        ConfigDef.Width.NONE,
                        property.name);
            }
        }
        return definition;
    }

    private static Property text(String name, Place place, String help) {
        return new Property(name, ConfigDef.Type.STRING, place, help);
    }

    private static Property list(String name, Place place, String help) {
        return new Property(name, ConfigDef.Type.LIST, place, help);
    }

    private static Property secret(String name, Place place, String help) {
        return new Property(name, ConfigDef.Type.PASSWORD, place, help);
    }
}
