package io.deltafeed.server.access;

import io.deltafeed.config.Recipient;
import io.deltafeed.config.SchemaConfig;
import io.deltafeed.config.ShareConfig;
import io.deltafeed.core.TableName;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.server.login.Login;
import java.util.List;

/** A recipient's view of the catalog. What it was not granted is, word for word, what does not exist. */
public final class Caller {
    private final Login login;
    private final Recipient recipient;
    private final Catalog catalog;

    Caller(Login login, Catalog catalog) {
        this.login = login;
        this.recipient = login.recipient();
        this.catalog = catalog;
    }

    public String name() {
        return recipient.name();
    }

    Login login() {
        return login;
    }

    public Catalog catalog() {
        return catalog;
    }

    public List<ShareConfig> shares() {
        return catalog.config().shares().stream()
                .filter(share -> recipient.shares().contains(share.name()))
                .toList();
    }

    public ShareConfig share(String name) {
        return shares().stream()
                .filter(share -> share.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> absent("share", name));
    }

    public SchemaConfig schema(String share, String name) {
        return share(share).schemas().stream()
                .filter(schema -> schema.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> absent("schema", share + "." + name));
    }

    public SharedTable table(TableName name) {
        return catalog.table(name)
                .filter(table -> table.config().served()
                        && recipient.shares().contains(table.name().share()))
                .orElseThrow(() -> absentOrUnlisted(name));
    }

    private Refusal absentOrUnlisted(TableName name) {
        for (ShareConfig share : shares()) {
            share.schemas().stream()
                    .filter(schema -> share.name().equalsIgnoreCase(name.share())
                            && schema.name().equalsIgnoreCase(name.schema()))
                    .forEach(schema -> catalog.requireListed(share.name(), schema.name()));
        }
        return absent("table", name.toString());
    }

    private static Refusal absent(String kind, String name) {
        return Refusal.of(404, "The " + kind + " '" + name + "' does not exist, or is not shared with you.");
    }
}
