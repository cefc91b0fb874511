package io.deltafeed.interop;

import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;

/** A real PostgreSQL on loopback, which trusts every login. */
final class Postgres implements AutoCloseable {
    final int port = Loopback.freePort();

    private final Path folder = Files.createTempDirectory("postgres");

    Postgres() throws IOException, InterruptedException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        control("initdb", "-o", "-U postgres -A trust -E UTF8 --no-locale");
        control("start", "-l", folder + "/log", "-o", "-h 127.0.0.1 -k '' -c timezone=UTC -p " + port);
    }

    /** The recipe's sink from that topic into a table of the same name. */
    Map<String, String> sinkOf(String topic, String converter) throws IOException {
        return Programs.properties(Programs.recipe("JdbcSinkConnector")
                        .replace("localhost:5432", "127.0.0.1:" + port)
                        .replace("orders", topic)
                + Programs.converterRecipe(converter));
    }

    /** Each row as a JSON object, in the order of the ids. */
    List<JsonNode> rows(String table) throws IOException, InterruptedException {
        return Programs.run(List.of(
                        Programs.conda("psql"),
                        "-h",
                        "127.0.0.1",
                        "-p",
                        String.valueOf(port),
                        "-U",
                        "postgres",
                        "-Atc",
                        "SELECT to_json(t) FROM " + table + " t ORDER BY id"))
                .lines()
                .map(Json.MAPPER.reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)::readTree)
                .toList();
    }

    @Override
    public void close() throws IOException {
        try {
            control("stop", "-m", "immediate");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Utils.delete(folder.toFile());
    }

    private void control(String... arguments) throws IOException, InterruptedException {
        List<String> asUser = System.getProperty("user.name").equals("root")
                ? List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
                : List.of();
        Programs.run(Stream.of(
                        List.of("env", "-C", folder.toString()),
                        asUser,
                        List.of(Programs.conda("pg_ctl"), "-D", folder + "/data"),
                        List.of(arguments))
                .flatMap(List::stream)
                .toList());
    }
}
