package io.deltafeed.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.TableEntry;
import io.deltafeed.config.Catalogs;
import io.deltafeed.config.GlueConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.remote.Reach;
import io.deltafeed.remote.Resolver;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.sharing.SharingSettings;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.testkit.FakeShare;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import tools.jackson.databind.node.ObjectNode;

/** Reads the tables of the shared {@link TestServer} as their recipient does: through a {@link FakeShare}, or directly. */
final class ShareClient implements AutoCloseable {
    static final RowOptions ROWS = RowOptions.of(new TableName("s", "d", "t"));
    static final SharingSettings EAGER = new SharingSettings(Duration.ofMillis(20), List.of(), Optional.empty());

    final TestServer server = TestServer.shared();
    final FakeShare fake = new FakeShare(realEndpoint());

    /** Each name is on loopback, and passes for what its first word says. So no mistake can reach another machine. */
    final Lake lake = new Lake(HeapPlan.forReading(), host -> {
        String reach = host.equals("127.0.0.1") ? "loopback" : host.replaceFirst("\\..*", "");
        return List.of(new Resolver.Address(
                InetAddress.getLoopbackAddress(),
                Stream.of(Reach.values())
                        .filter(known -> known.toString().equals(reach))
                        .findFirst()
                        .orElseThrow(UnknownHostException::new)));
    });

    static AbstractStringAssert<?> assertFails(ErrorCode code, Runnable action) {
        DeltafeedException failure = catchThrowableOfType(DeltafeedException.class, action::run);
        assertThat(failure)
                .isNotNull()
                .extracting(DeltafeedException::code)
                .as("%s", failure)
                .isEqualTo(code);
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString()).doesNotContain(FakeShare.SIGNATURE, TestServer.TOKEN);
        return assertThat(failure.getMessage());
    }

    /** Without the time at which it was read. */
    static String textOf(RowEvent event) {
        ObjectNode value = (ObjectNode) Json.MAPPER.readTree(event.value());
        return (event.key() == null ? "" : new String(event.key(), UTF_8)) + " " + value.without("ts_ms");
    }

    static List<String> events(DeltaTable table, RowOptions options, StreamPosition from, long lastVersion) {
        return RowStream.open(table, options, from, lastVersion)
                .events()
                .map(ShareClient::textOf)
                .toList();
    }

    static List<String> history(DeltaTable table) {
        return events(table, ROWS.withKeys(List.of("id")), StreamPosition.before(table, 0), table.latestVersion());
    }

    URI realEndpoint() {
        return URI.create(server.service().config().server().endpointUrl().toString());
    }

    /** Serves the folder with its history, and opens it through the fake. */
    DeltaTable share(Path folder) {
        server.serveTables(TestServer.table(folder));
        return open(folder, fake.endpoint(), EAGER);
    }

    DeltaTable open(Path folder, Object endpoint, SharingSettings settings) {
        String name = Integer.toHexString(endpoint.toString().hashCode()) + ".share";
        return through(
                FakeShare.profile(folder.resolveSibling(name), endpoint, TestServer.TOKEN),
                folder.getFileName().toString(),
                settings);
    }

    DeltaTable through(Path profile, String table, SharingSettings settings) {
        return at(profile + "#lake.default." + table, settings);
    }

    DeltaTable direct(Path folder) {
        return at(folder.toString(), EAGER);
    }

    private DeltaTable at(String location, SharingSettings settings) {
        return lake.sources(StorageSettings.defaults(), new Catalogs(Optional.empty(), GlueConfig.DEFAULTS, settings))
                .open(ROWS.table(), TableEntry.at("t", location), List.of());
    }

    @Override
    public void close() {
        lake.close();
        fake.close();
    }
}
