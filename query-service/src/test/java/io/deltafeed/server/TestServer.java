package io.deltafeed.server;

import io.deltafeed.config.Config;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.stream.Collectors;

/** A query service on a free port, with a clock that tests can put forward. */
final class TestServer implements AutoCloseable {
    static final String TOKEN = "token-for-every-share";
    static final String BASE =
            "port: 0\nsigningKey: the-signing-key-of-the-tests\nauthorization: {bearerToken: " + TOKEN + "}\n";

    private static TestServer shared;

    private final QueryService service;
    private final String listenerSettings;
    private volatile Duration ahead = Duration.ZERO;

    TestServer(String listenerSettings) {
        this.listenerSettings = listenerSettings;
        service = QueryService.start(Config.parse(BASE + listenerSettings), new Clock() {
            @Override
            public Instant instant() {
                return Instant.now().plus(ahead);
            }

            @Override
            public ZoneId getZone() {
                return ZoneOffset.UTC;
            }

            @Override
            public Clock withZone(ZoneId zone) {
                throw new UnsupportedOperationException();
            }
        });
    }

    /** The one that most tests use in turn, since a reload is much quicker than a start. */
    static synchronized TestServer shared() {
        if (shared == null) {
            shared = new TestServer("");
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        return shared;
    }

    /** Reloads, puts the clock right, and returns a client of the share {@code lake}. */
    Client serve(String yaml) {
        ahead = Duration.ZERO;
        service.reload(Config.parse(BASE + listenerSettings + yaml));
        return client();
    }

    Client serveTables(String... tables) {
        return serve("shares:\n" + share("lake", tables));
    }

    Client client() {
        return new Client(service.config().server().endpointUrl(), TOKEN, "lake");
    }

    QueryService service() {
        return service;
    }

    void advance(Duration time) {
        ahead = ahead.plus(time);
    }

    /** The sum of a metric's series. */
    double metric(String name) {
        return client().get(service.config().server().listenerUrl() + "/actuator/prometheus")
                .ok()
                .text()
                .lines()
                .filter(line -> line.startsWith(name))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    static String share(String name, String... tables) {
        return "- {name: %s, schemas: [{name: default, tables: [%s]}]}\n"
                .formatted(name, Arrays.stream(tables).collect(Collectors.joining(", ")));
    }

    /** Named after its folder, with its history shared. */
    static String table(Path folder) {
        return table(folder.getFileName().toString(), folder, "historyShared: true");
    }

    static String table(String name, Object location, String settings) {
        return "{name: '%s', location: '%s', %s}".formatted(name, location, settings);
    }

    @Override
    public void close() {
        service.close();
    }
}
