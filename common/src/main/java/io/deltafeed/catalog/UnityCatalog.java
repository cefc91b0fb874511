package io.deltafeed.catalog;

import static io.deltafeed.remote.UrlText.encode;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltafeed.catalog.TableEntry.Registration;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.RatifiedCommits;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.remote.RemoteReply;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.VendedCredentials;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Unity Catalog, whether the open-source server or that of Databricks. Making one reaches no server. */
final class UnityCatalog implements TableCatalog {
    /** The most that either server gives. */
    private static final int TABLES_PER_PAGE = 50;

    private static final String LOAD_TABLE = "GET /v1/catalogs/{catalog}/schemas/{schema}/tables/{table}";

    /** Databricks gives a table's capabilities only on request. The open-source server ignores the parameter. */
    private static final String WITH_CAPABILITIES = "include_manifest_capabilities=true";

    private static final String AS_MANAGED =
            "read_streaming_table_as_managed=true&read_materialized_view_as_managed=true";

    private final UnityHttp http;
    private final InstantSource clock;
    private final Map<CatalogName, UnityDetails> detailsBySchema = new ConcurrentHashMap<>();

    /** By catalog. It is asked again now and then, since a server may be upgraded. */
    private final Cache<String, Boolean> hasNewerCalls = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(10))
            .executor(Runnable::run)
            .build();

    UnityCatalog(UnityCatalogConfig config, HttpClients clients, InstantSource clock) {
        this.http = new UnityHttp(config, clients, clock);
        this.clock = clock;
    }

    @Override
    public Listing list(CatalogName schema, Predicate<String> wanted) {
        String path = "/tables?catalog_name=%s&schema_name=%s&max_results=%s&%s"
                .formatted(encode(schema.catalog()), encode(schema.schema()), TABLES_PER_PAGE, WITH_CAPABILITIES);
        Map<String, TableEntry> tables = new HashMap<>();
        Map<String, String> refused = new HashMap<>();
        Map<String, UnityTable.Revision> partial = new HashMap<>();
        Set<String> names = new HashSet<>();
        Set<String> tokens = new HashSet<>();
        for (String token = ""; tokens.add(token); ) {
            JsonNode page =
                    http.require(http.get(token.isEmpty() ? path : path + "&page_token=" + encode(token)), schema);
            // Databricks leaves out an empty list, but any other object must not look like an empty schema.
            if (!page.path("tables").isArray() && page.size() > (page.has("next_page_token") ? 1 : 0)) {
                break;
            }
            for (UnityTable table :
                    page.path("tables").valueStream().map(UnityTable::new).toList()) {
                names.add(table.name());
                if (!wanted.test(table.name()) || (table.otherKind().isPresent() && !table.hidesItsFiles())) {
                    continue;
                }
                if (table.refusal().isPresent()) {
                    refused.put(table.name(), "It " + table.refusal().get());
                } else if (table.isListedInPart()) {
                    partial.put(table.name(), table.revision());
                } else {
                    tables.put(table.name(), table.entry(schema.child(table.name())));
                }
            }
            Listing.requireWithinLimit(tables.size() + partial.size());
            token = page.path("next_page_token").stringValue("");
            if (token.isEmpty()) {
                UnityDetails details =
                        detailsBySchema.computeIfAbsent(schema, first -> new UnityDetails(schema, this::find, clock));
                details.keepOnly(names);
                return details.complete(tables.values(), refused, partial);
            }
        }
        throw notUnderstood(schema);
    }

    @Override
    public TableEntry find(CatalogName name) {
        UnityTable table = new UnityTable(
                http.require(http.get("/tables/" + encode(name.dotted()) + "?" + WITH_CAPABILITIES), name));
        if (table.name().isEmpty()) {
            throw notUnderstood(name);
        } else if (table.otherKind().isPresent() && !table.hidesItsFiles()) {
            throw ErrorCode.TABLE_NOT_FOUND.error(
                    name + " is " + table.otherKind().get() + ", and only Delta tables can be read.");
        } else if (table.refusal().isPresent()) {
            throw ErrorCode.CATALOG_DENIED.error(name + " " + table.refusal().get());
        }
        return table.hidesItsFiles() ? table.entry(name, asManaged(name, table)) : table.entry(name);
    }

    /** This description may leave out filters and masks, so it is trusted only for where the files lie. */
    private UnityTable asManaged(CatalogName name, UnityTable table) {
        RemoteReply answer = http.get("/tables/" + encode(name.dotted()) + "?" + AS_MANAGED);
        if (answer.status() != 400 || UnityHttp.refusesLogin(answer)) {
            UnityTable managed = new UnityTable(http.require(answer, name));
            if (managed.otherKind().isEmpty()) {
                return managed;
            }
        }
        throw ErrorCode.CATALOG_DENIED.error(name + " " + table.closedPipeline());
    }

    /** Only for a table that it manages. It fails with {@code TABLE_REPLACED} if the registration no longer holds. */
    RatifiedCommits commits(Registration table) {
        Optional<JsonNode> loaded = askNewer(table, "");
        if (loaded.isEmpty()) {
            return olderCommits(table);
        } else if (!loaded.get().at("/metadata/table-uuid").stringValue("").equals(table.id())) {
            throw table.replaced();
        }
        return UnityCalls.NEWER.commitsIn(loaded.get()).orElseThrow(() -> notUnderstood(table.name()));
    }

    /** This call knows the table by its id, and may give the commits in several parts. */
    private RatifiedCommits olderCommits(Registration table) {
        List<RatifiedCommits.Staged> staged = new ArrayList<>();
        for (long start = 0; ; ) {
            RemoteReply answer = http.send(
                    "GET",
                    "/delta/preview/commits",
                    Map.of("table_id", table.id(), "table_uri", table.storageLocation(), "start_version", start));
            RatifiedCommits part = UnityCalls.OLDER
                    .commitsIn(requireOfId(answer, table))
                    .orElseThrow(() -> notUnderstood(table.name()));
            staged.addAll(part.staged());
            long newest = part.staged().stream()
                    .mapToLong(RatifiedCommits.Staged::version)
                    .max()
                    .orElse(-1);
            if (newest < start || newest >= part.latestVersion()) {
                return new RatifiedCommits(part.latestVersion(), staged);
            }
            start = newest + 1;
        }
    }

    /** New ones at each call. */
    VendedCredentials credentials(Registration table) {
        String complaint = "gives no credentials for " + table.name()
                + ". Give it a storage credential for that location, or set 'credentials: own' under unityCatalog.";
        return askNewer(table, "/credentials?operation=READ")
                .map(answer -> narrowestFor(table, answer.path("storage-credentials"))
                        .flatMap(UnityCalls.NEWER::credentialsIn))
                .orElseGet(() -> olderCredentials(table))
                .orElseThrow(() -> unlessReplaced(table, http.denied(complaint)));
    }

    private Optional<VendedCredentials> olderCredentials(Registration table) {
        RemoteReply answer =
                http.send("POST", "/temporary-table-credentials", Map.of("table_id", table.id(), "operation", "READ"));
        return UnityCalls.OLDER.credentialsIn(requireOfId(answer, table));
    }

    /** The call goes by name, so its answer may already be for another table. */
    private static Optional<JsonNode> narrowestFor(Registration table, JsonNode offers) {
        Location root = Location.parse(table.storageLocation(), Path.of(""));
        Function<JsonNode, Location> prefix =
                offer -> Location.parse(offer.path("prefix").stringValue(""), Path.of(""));
        return offers.valueStream()
                .filter(offer -> prefix.apply(offer).isOrContains(root))
                .max(Comparator.comparingInt(offer -> prefix.apply(offer).path().length()));
    }

    /** Empty if the older calls are to be used: the server lacks the newer, or does not offer them for this table. */
    private Optional<JsonNode> askNewer(Registration table, String suffix) {
        CatalogName name = table.name();
        if (!hasNewerCalls(name)) {
            return Optional.empty();
        }
        RemoteReply answer = http.get("/delta/v1/catalogs/%s/schemas/%s/tables/%s%s"
                .formatted(
                        encode(name.catalog()),
                        encode(name.schema()),
                        encode(name.table().orElseThrow()),
                        suffix));
        return answer.status() == 501
                        || answer.body().at("/error/type").stringValue("").equals("UnsupportedTableFormatException")
                ? Optional.empty()
                : Optional.of(http.require(answer, name));
    }

    private boolean hasNewerCalls(CatalogName name) {
        // Not computed inside the cache, where callers would wait in turn for a silent server.
        Boolean known = hasNewerCalls.getIfPresent(name.catalog());
        if (known == null) {
            // Servers refuse an unknown call in many ways. Any other cause shows again in the older calls.
            known = http.get("/delta/v1/config?catalog=" + encode(name.catalog()) + "&protocol-versions=1.0")
                    .body()
                    .path("endpoints")
                    .valueStream()
                    .anyMatch(endpoint -> endpoint.stringValue("").equals(LOAD_TABLE));
            hasNewerCalls.put(name.catalog(), known);
        }
        return known;
    }

    private JsonNode requireOfId(RemoteReply answer, Registration table) {
        try {
            return http.require(answer, table.name());
        } catch (DeltafeedException e) {
            throw e.code() == ErrorCode.TABLE_NOT_FOUND ? unlessReplaced(table, e) : e;
        }
    }

    private DeltafeedException unlessReplaced(Registration table, DeltafeedException failure) {
        return find(table.name()).registration().equals(Optional.of(table)) ? failure : table.replaced();
    }

    private DeltafeedException notUnderstood(CatalogName subject) {
        return http.denied(
                "gives an answer about " + subject + " that is not one of Unity Catalog. Correct unityCatalog.url.");
    }
}
