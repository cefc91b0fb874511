package io.deltafeed.archive;

import io.deltafeed.broker.Loopback;
import io.deltafeed.cli.Main;
import io.deltafeed.config.Config;
import io.deltafeed.sample.LocalSampleFolder;
import io.deltafeed.sample.SampleTable;
import io.deltafeed.server.QueryService;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Does once what users do, in the working folder and on loopback, so that the JVM can archive the classes which that takes.
 * A class that is missing from the archive is still loaded, only more slowly.
 */
public final class Rehearsal {
    /** The sample table has a log checkpoint by then. */
    private static final int COMMITS = 101;

    private static final String CONFIGURATION = """
            port: %d
            signingKey: only-for-the-rehearsal
            authorization: {bearerToken: only-for-the-rehearsal}
            storage: [{prefix: "s3://", endpoint: "%s", region: us-east-1, accessKey: none, secretKey: none}]
            kafka: {bootstrap.servers: "%s"}
            publisher: {checkpointPartitions: 1}
            shares:
              - name: lake
                schemas:
                  - name: default
                    tables:
                      - name: orders
                        location: s3://lake/orders
                        historyShared: true
                        accessModes: [url, rows]
                        keys: [id]
                        publish: {from: 95, rows: {}}
                      - name: filtered
                        location: lake/orders
                        historyShared: true
                        policy: {where: id > 0}
            """;

    private static final List<String> ROUTES = List.of(
            "/delta-sharing/shares",
            "/delta-sharing/shares/lake/schemas/default/tables/orders/metadata",
            "/delta-sharing/shares/lake/schemas/default/tables/orders/changes?startingVersion=95",
            "/delta-sharing/shares/lake/schemas/default/tables/filtered/rows?snapshot=true",
            "/actuator/health",
            "/actuator/prometheus");

    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        try (RehearsalBroker broker = new RehearsalBroker()) {
            rehearse(broker);
        }
        System.exit(0);
    }

    private static void rehearse(RehearsalBroker broker) throws IOException {
        SampleTable table = SampleTable.open(new LocalSampleFolder(Path.of("lake/orders")));
        while (table.version() < COMMITS) {
            table.commit();
        }
        run("changes", "lake/orders", "--from", "95");
        // The servers are not closed, since the process ends and its folder is deleted.
        Path file = Files.writeString(
                Path.of("deltafeed.yaml"),
                CONFIGURATION.formatted(Loopback.freePort(), FolderAsS3.serve(Path.of("")), broker.servers()));
        run("check");
        run("publish", "--once", "--port", String.valueOf(Loopback.freePort()));
        run("status");
        int port = QueryService.start(Config.load(file)).port();
        for (String route : ROUTES) {
            fetch(URI.create("http://" + Loopback.HOST + ":" + port + route));
        }
    }

    private static void run(String... command) {
        if (Main.run(command) != 0) {
            System.exit(1);
        }
    }

    private static void fetch(URI url) throws IOException {
        URLConnection connection = url.toURL().openConnection();
        connection.setRequestProperty("Authorization", "Bearer only-for-the-rehearsal");
        connection.setRequestProperty("Accept-Encoding", "gzip");
        try (InputStream body = connection.getInputStream()) {
            body.transferTo(OutputStream.nullOutputStream());
        }
    }
}
