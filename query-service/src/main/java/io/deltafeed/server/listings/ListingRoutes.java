package io.deltafeed.server.listings;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.config.ShareConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableConfig.AccessMode;
import io.deltafeed.server.access.Caller;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;

/** Answers without a call to storage, so a broken table does not break a listing. */
@Controller
public final class ListingRoutes {
    private static final String PAGE_TOKEN = "pageToken";

    record Share(String name) {}

    record Schema(String name, String share) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record Table(
            String name,
            String schema,
            String share,
            @Nullable String id,
            @Nullable String location,
            List<String> auxiliaryLocations,
            List<String> accessModes) {

        /** Where a table lies is told only to those who may read it there. */
        static Table of(TableConfig table, Caller caller) {
            boolean dir = table.accessModes().contains(AccessMode.DIR);
            return new Table(
                    table.name().table(),
                    table.name().schema(),
                    table.name().share(),
                    table.id().orElse(null),
                    dir ? caller.table(table.name()).directory().orElse(null) : null,
                    dir ? table.auxiliaryLocations() : List.of(),
                    table.protocolAccessModes());
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Page(List<?> items, @Nullable String nextPageToken) {}

    @GetMapping("/shares")
    void shares(Caller caller, Exchange exchange) throws IOException {
        List<Share> shares =
                caller.shares().stream().map(share -> new Share(share.name())).toList();
        sendPage(caller, exchange, "shares of " + caller.name(), shares, Share::name);
    }

    @GetMapping("/shares/{share}")
    void share(Caller caller, Exchange exchange) throws IOException {
        exchange.sendJson(Map.of(
                "share", new Share(caller.share(exchange.pathVariable("share")).name())));
    }

    @GetMapping("/shares/{share}/schemas")
    void schemas(Caller caller, Exchange exchange) throws IOException {
        ShareConfig share = caller.share(exchange.pathVariable("share"));
        List<Schema> schemas = share.schemas().stream()
                .map(schema -> new Schema(schema.name(), share.name()))
                .toList();
        sendPage(caller, exchange, "schemas of " + share.name(), schemas, Schema::name);
    }

    @GetMapping("/shares/{share}/schemas/{schema}/tables")
    void tables(Caller caller, Exchange exchange) throws IOException {
        String share = caller.share(exchange.pathVariable("share")).name();
        var schema = caller.schema(share, exchange.pathVariable("schema"));
        caller.catalog().requireListed(share, schema.name());
        sendTables(caller, exchange, share + "/" + schema.name(), schema.tables());
    }

    @GetMapping("/shares/{share}/all-tables")
    void allTables(Caller caller, Exchange exchange) throws IOException {
        ShareConfig share = caller.share(exchange.pathVariable("share"));
        share.schemas().forEach(schema -> caller.catalog().requireListed(share.name(), schema.name()));
        sendTables(caller, exchange, share.name(), share.tables());
    }

    private static void sendTables(Caller caller, Exchange exchange, String parent, List<TableConfig> tables)
            throws IOException {
        List<Table> items = tables.stream()
                .filter(TableConfig::served)
                .map(table -> Table.of(table, caller))
                .toList();
        sendPage(caller, exchange, "tables of " + parent, items, table -> table.schema() + "." + table.name());
    }

    /** A token names the next item, not its index, so a reload between pages does not shift the listing. */
    private static <T> void sendPage(
            Caller caller, Exchange exchange, String scope, List<T> items, Function<T, String> name)
            throws IOException {
        Catalog catalog = caller.catalog();
        String token = exchange.query().text(PAGE_TOKEN);
        Long maxResults = exchange.query().number("maxResults", 0);
        int start = token == null
                ? 0
                : items.stream()
                        .map(name)
                        .toList()
                        .indexOf(catalog.tokens().open(PAGE_TOKEN, scope, token, String.class));
        if (start < 0) {
            throw Refusal.invalid("The listing has changed since the last page. Start again without the pageToken.");
        }
        int end = maxResults == null ? items.size() : start + (int) Math.min(maxResults, items.size() - start);
        String next = end == items.size()
                ? null
                : catalog.tokens()
                        .issue(
                                PAGE_TOKEN,
                                scope,
                                name.apply(items.get(end)),
                                catalog.config().server().queries().pageTokenLifetime());
        exchange.sendJson(new Page(items.subList(start, end), next));
    }
}
