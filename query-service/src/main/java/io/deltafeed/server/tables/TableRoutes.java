package io.deltafeed.server.tables;

import io.deltafeed.config.TableConfig.AccessMode;
import io.deltafeed.core.Sequence;
import io.deltafeed.server.access.Caller;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Parameters;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.server.limits.RequestMemory;
import io.deltafeed.storage.DirectoryCredentials;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;

/** The routes of a table whose answers are small. */
@Controller
@RequestMapping(TableRoutes.PATH)
public final class TableRoutes {
    static final String PATH = "/shares/{share}/schemas/{schema}/tables/{table}";

    private final RequestMemory memory;

    public TableRoutes(RequestMemory memory) {
        this.memory = memory;
    }

    record Credentials(String location, AwsCredentials awsTempCredentials, long expirationTime) {}

    record AwsCredentials(String accessKeyId, String secretAccessKey, String sessionToken) {}

    @GetMapping("/version")
    void version(SharedTable table, Exchange exchange) {
        long version = Requests.time(exchange.query(), "startingTimestamp")
                .map(time -> table.history().versions().firstVersion(time))
                .orElseGet(table::latestVersion);
        exchange.audit().versions(version, version);
        exchange.response().setHeader(LineResponse.VERSION_HEADER, Long.toString(version));
    }

    /** How clients asked before there was {@code /version}. */
    @RequestMapping(method = RequestMethod.HEAD)
    void versionByHead(SharedTable table, Exchange exchange) {
        version(table, exchange);
    }

    @GetMapping("/metadata")
    void metadata(Caller caller, SharedTable table, Exchange exchange) throws IOException {
        ClientHeaders client = ClientHeaders.of(exchange);
        long version = table.versionAt(Requests.moment(exchange.query()));
        exchange.audit().versions(version, version);
        TableHead head = TableHead.of(version, table.shownStateAt(version), client.capabilities());
        memory.allowanceOf(exchange, caller.name()).addText(TableHead.longestLineChars(head.lines()));
        LineResponse response = LineResponse.withoutFiles(exchange, table, version, head.format());
        response.write(Sequence.of(head.lines()), () -> {});
        response.finish();
    }

    @PostMapping("/temporary-table-credentials")
    void credentials(Caller caller, SharedTable table, Exchange exchange) throws IOException {
        if (!table.config().accessModes().contains(AccessMode.DIR)) {
            throw Refusal.invalid(table.name() + ": Its directory is not shared. Query it for the URLs of its files.");
        }
        Catalog catalog = caller.catalog();
        Parameters body = exchange.body(memory.allowanceOf(exchange, caller.name())::addText);
        DirectoryCredentials granted = catalog.stores()
                .grantReading(
                        table.log().files(),
                        Optional.ofNullable(body.text("location")),
                        catalog.config().server().queries().credentialLifetime(),
                        caller.name());
        DirectoryCredentials.Aws aws = granted.aws();
        exchange.response().setHeader("Cache-Control", "no-store");
        exchange.sendJson(Map.of(
                "credentials",
                new Credentials(
                        granted.location(),
                        new AwsCredentials(
                                aws.accessKeyId(),
                                aws.secretAccessKey().value(),
                                aws.sessionToken().value()),
                        aws.expiration().toEpochMilli())));
    }
}
