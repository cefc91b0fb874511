package io.deltafeed.catalog;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.GlueConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.remote.Remote;
import io.deltafeed.storage.AwsClients;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetTablesResponse;
import software.amazon.awssdk.services.glue.model.Table;

/** AWS Glue's Data Catalog. It only says where a table lies: the files are read as at any location. Making one reaches no server. */
final class GlueCatalog implements TableCatalog, AutoCloseable {
    /** The most that Glue gives. */
    private static final int TABLES_PER_PAGE = 100;

    /** Glue answers these with the status 400, though they pass. */
    private static final Set<String> TRANSIENT_CODES =
            Set.of("OperationTimeoutException", "InternalServiceException", "ResourceNotReadyException");

    private final GlueConfig config;
    private volatile boolean hadCredentials;

    // Guarded by this.
    private @Nullable Connection connection;

    private record Connection(GlueClient client, AwsCredentialsProvider credentials) {}

    GlueCatalog(GlueConfig config) {
        this.config = config;
    }

    @Override
    public Listing list(CatalogName database, Predicate<String> wanted) {
        List<TableEntry> tables = new ArrayList<>();
        Map<String, String> refused = new HashMap<>();
        Set<String> tokens = new HashSet<>();
        for (String token = ""; tokens.add(token); ) {
            GetTablesResponse page = pageOf(database, token);
            page.tableList().stream()
                    .map(GlueTable::new)
                    .filter(table -> wanted.test(table.name()) && table.mayBeDelta())
                    .forEach(table -> {
                        CatalogName name = database.child(table.name());
                        if (table.refusal().isPresent()) {
                            refused.put(table.name(), "It " + table.refusal().get());
                        } else if (!name.canBeWritten()) {
                            refused.put(table.name(), CatalogName.UNWRITABLE);
                        } else {
                            tables.add(table.entry(name));
                        }
                    });
            Listing.requireWithinLimit(Math.max(tables.size() + refused.size(), tokens.size()));
            token = requireNonNullElse(page.nextToken(), "");
            if (token.isEmpty()) {
                // A table that is created during a listing may push another onto a second page.
                return new Listing(tables.stream().distinct().toList(), refused, Map.of());
            }
        }
        throw notGlue(database);
    }

    @Override
    public TableEntry find(CatalogName name) {
        Table found = ask(
                        name,
                        client -> client.getTable(
                                request -> request.catalogId(config.catalogId().orElse(null))
                                        .databaseName(name.schema())
                                        .name(name.table().orElseThrow())))
                .table();
        GlueTable table = new GlueTable(Optional.ofNullable(found).orElseThrow(() -> notGlue(name)));
        if (!table.mayBeDelta()) {
            throw ErrorCode.TABLE_NOT_FOUND.error(
                    name + " is not registered as a Delta table, and only Delta tables can be read.");
        } else if (table.refusal().isPresent()) {
            throw ErrorCode.CATALOG_DENIED.error(name + " " + table.refusal().get());
        }
        return table.entry(name);
    }

    @Override
    public synchronized void close() {
        if (connection != null) {
            connection.client().close();
        }
    }

    private GetTablesResponse pageOf(CatalogName database, String token) {
        GetTablesResponse page = ask(
                database,
                client -> client.getTables(
                        request -> request.catalogId(config.catalogId().orElse(null))
                                .databaseName(database.schema())
                                .maxResults(TABLES_PER_PAGE)
                                .nextToken(token.isEmpty() ? null : token)));
        if (!page.hasTableList()) {
            // Another server's answer must not look like an empty database.
            throw notGlue(database);
        }
        return page;
    }

    /** Only a failure's code is passed on, since its text may echo a signed request. */
    private <T> T ask(CatalogName subject, Function<GlueClient, T> question) {
        GlueClient client = connect();
        try {
            return question.apply(client);
        } catch (EntityNotFoundException e) {
            throw ErrorCode.TABLE_NOT_FOUND.error(
                    "Glue does not have " + subject + ". Check the name, and glue.region.");
        } catch (AwsServiceException e) {
            String code = String.valueOf(e.awsErrorDetails().errorCode()).replaceAll("^null$|\\W", "");
            String answer = ("HTTP " + e.statusCode() + " " + code).strip();
            throw e.isThrottlingException() || Remote.isTransient(e.statusCode()) || TRANSIENT_CODES.contains(code)
                    ? ErrorCode.CATALOG_UNAVAILABLE.error("Glue cannot answer now: it gives " + answer + ".")
                    : ErrorCode.CATALOG_DENIED.error("Glue refuses a request about " + subject + ", with " + answer
                            + ". Check the credentials, and that they may call glue:GetTable and glue:GetTables.");
        } catch (SdkException | IllegalStateException e) {
            throw ErrorCode.CATALOG_UNAVAILABLE.error(
                    "Glue cannot be reached: no connection can be made, or its answer was broken off.");
        }
    }

    private GlueClient connect() {
        Connection open = connection();
        try {
            open.credentials().resolveCredentials();
            hadCredentials = true;
            return open.client();
        } catch (RuntimeException e) {
            throw hadCredentials
                    ? ErrorCode.CATALOG_UNAVAILABLE.error("The credentials for Glue could not be renewed.")
                    : ErrorCode.CATALOG_DENIED.error(
                            "No usable credentials were found for Glue. Give accessKey and secretKey under 'glue',"
                                    + " AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, an AWS profile or a role.");
        }
    }

    private synchronized Connection connection() {
        if (connection == null) {
            AwsCredentialsProvider credentials = AwsClients.credentials(config.keys());
            GlueClientBuilder builder =
                    AwsClients.configure(GlueClient.builder()).credentialsProvider(credentials);
            config.region().map(Region::of).ifPresent(builder::region);
            config.endpoint().ifPresent(builder::endpointOverride);
            try {
                connection = new Connection(builder.build(), credentials);
            } catch (SdkClientException e) {
                throw ErrorCode.INVALID_CONFIGURATION.error("Glue needs a region. Set glue.region, or AWS_REGION.");
            }
        }
        return connection;
    }

    private static DeltafeedException notGlue(CatalogName subject) {
        return ErrorCode.CATALOG_DENIED.error(
                "The answer about " + subject + " is not one of Glue. Correct glue.endpoint.");
    }
}
