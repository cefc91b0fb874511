package io.deltafeed.benchmarks.rig;

import io.deltafeed.broker.Loopback;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A configuration of deltafeed, with nothing in it but addresses and tables. */
public final class Product {
    private final Rig rig;
    private final Build build;
    private final String name;
    private final int port = Loopback.freePort();
    private final int statusPort = Loopback.freePort();
    private final Set<String> settings = new LinkedHashSet<>();
    private final List<String> tables = new ArrayList<>();
    private String discovery = "";

    public Product(Rig rig) {
        this(rig, Build.CURRENT);
    }

    public Product(Rig rig, Build build) {
        this.rig = rig;
        this.build = build;
        this.name = rig.name("deltafeed");
    }

    public Product storage(URI endpoint) {
        settings.add(
                "storage: [{prefix: 's3://', endpoint: '%s', region: %s, pathStyle: true, accessKey: %s, secretKey: %s}]"
                        .formatted(endpoint, MinioServer.REGION, S3Server.ACCESS_KEY, S3Server.SECRET_KEY));
        return this;
    }

    public Product registry(String url) {
        settings.add("schemaRegistry: {url: '%s'}".formatted(url));
        return this;
    }

    /** Takes the YAML that stands inside the braces of the table. */
    public Product table(String table, String location, String yaml) {
        tables.add("{name: %s, location: '%s', %s}".formatted(table, location, yaml));
        return this;
    }

    public Product shared(String table, String location) {
        return table(table, location, "historyShared: true");
    }

    /** Takes the YAML that stands inside the braces of {@code publish}. */
    public Product published(String table, String location, String publish) {
        return table(table, location, "historyShared: true, publish: {" + publish + "}");
    }

    /** Takes the YAML that stands inside the braces of {@code defaults}. */
    public Product discovered(String location, String defaults) {
        discovery = "discover: {location: '%s', defaults: {%s}}, ".formatted(location, defaults);
        return this;
    }

    public String endpoint() {
        return "http://127.0.0.1:%d/delta-sharing".formatted(port);
    }

    public URI url(String table, String route) {
        return URI.create("%s/shares/bench/schemas/default/tables/%s/%s".formatted(endpoint(), table, route));
    }

    /** Returns once it listens. */
    public Child serve(String jvmFlags) throws Exception {
        Child server = rig.deltafeed(build, "serve", save(), jvmFlags);
        server.await(() -> Http.listens(port));
        return server;
    }

    /** Publishers of one product share its tables. */
    public Child publish(Object... options) throws IOException {
        settings.add("kafka: {bootstrap.servers: '%s'}".formatted(rig.kafkaServers()));
        settings.add("publisher: {name: %s, port: %d}".formatted(name, statusPort));
        return rig.deltafeed(build, "publish", save(), "", options);
    }

    /** A running process takes up the change. */
    public Path save() throws IOException {
        String yaml = """
                version: 1
                port: %d
                signingKey: for-benchmarks-only-and-no-secret
                %s
                shares: [{name: bench, schemas: [{name: default, %stables: [
                  %s]}]}]
                """.formatted(port, String.join("\n", settings), discovery, String.join(",\n  ", tables));
        return Files.writeString(rig.scratch(name + ".yaml"), yaml);
    }
}
