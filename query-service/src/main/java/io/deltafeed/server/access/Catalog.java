package io.deltafeed.server.access;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.HostNames;
import io.deltafeed.core.TableName;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.server.login.Logins;
import io.deltafeed.storage.Stores;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One configuration and its tables, ready to serve. A reload makes a new one, as does a table that comes or goes. A
 * request keeps the one that it began with.
 */
public final class Catalog {
    private final Inventory inventory;
    private final Logins logins;
    private final Tokens tokens;
    private final Map<String, SharedTable> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public Catalog(Inventory inventory, Logins logins, Tokens tokens) {
        this.inventory = inventory;
        this.logins = logins;
        this.tokens = tokens;
        for (TableConfig table : inventory.config().tables()) {
            tables.put(key(table.name()), new SharedTable(table, inventory.logOf(table)));
        }
    }

    public Inventory inventory() {
        return inventory;
    }

    public Config config() {
        return inventory.config();
    }

    public Stores stores() {
        return inventory.sources().stores();
    }

    public Logins logins() {
        return logins;
    }

    public Tokens tokens() {
        return tokens;
    }

    /** Where no token is asked for, a web page could read the tables through a name of its own that points at loopback. */
    public void requireHost(String header) {
        if (config().access().open() && !HostNames.isLoopback(header) && !isPublicHost(header)) {
            throw Refusal.of(
                    403,
                    "This server asks for no token, so it answers only to localhost, to loopback addresses and to the host of its 'publicUrl'.");
        }
    }

    private boolean isPublicHost(String header) {
        return config().server()
                .publicUrl()
                .map(url -> HostNames.withoutPort(URI.create(url).getRawAuthority()))
                .equals(Optional.of(HostNames.withoutPort(header)));
    }

    /** Without regard to grants: for a name that the server itself has signed. */
    public Optional<SharedTable> table(TableName name) {
        return Optional.ofNullable(tables.get(key(name)));
    }

    /** Refuses with 503 while a schema's tables have never been listed, so that it does not pass for an empty one. */
    public void requireListed(String share, String schema) {
        if (!inventory.isListed(share, schema)) {
            throw Refusal.of(
                    503,
                    "The tables of the schema '" + share + "." + schema
                            + "' have not been listed yet. Try again; if this lasts, the server's log has the cause.");
        }
    }

    private static String key(TableName name) {
        return name.share() + "/" + name.schema() + "/" + name.table();
    }
}
