package io.deltafeed.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The recipe's two tables, in a real Flink, over a history with updates and deletes and over a second snapshot. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class FlinkRun {
    private static final Pattern CHANGE = Pattern.compile("([+-])[IUD]\\[(.*)]");

    @TempDir
    Path folder;

    @Test
    void bothDebeziumFormatsGiveTheTable() throws Exception {
        Path orders = Corpus.unpack("orders", folder);
        Path types = Corpus.unpack("all-types", folder);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            for (Path table : List.of(orders, types)) {
                String name = table.getFileName().toString();
                deployment.add(name + "-json", table, Map.of("rows", Map.of("keys", "id")));
                deployment.add(
                        name + "-avro",
                        table,
                        Map.of("rows", Map.of("keys", "id", "format", "avro", "timestamps", "millis")));
            }
            deployment.save(Apicurio.SETTINGS);
            assertThat(deployment.publish("--once").awaitExit()).matches(result -> result.status() == 0);
            List<String> expected = Corpus.answers("orders")
                    .get("snapshot")
                    .valueStream()
                    .map(row -> "%s, %s, %s, null"
                            .formatted(
                                    row.get("id"),
                                    row.get("status").asString("null"),
                                    row.get("amount").asString("null")))
                    .toList();

            for (String format : List.of("json", "avro")) {
                String declaration = Programs.recipe("'debezium-" + format)
                        .replace("localhost:9092", broker.bootstrapServers())
                        .replace("http://localhost:8081", Apicurio.URL)
                        .replace("'connector'", "'scan.bounded.mode' = 'latest-offset', 'connector'");
                String ofOrders = declaration.replace("'orders'", "'" + deployment.rowsTopic("orders-" + format) + "'");
                String ofTypes = declaration
                        .replace("'orders'", "'" + deployment.rowsTopic("all-types-" + format) + "'")
                        .replace("status STRING, amount DECIMAL(10, 2), updated", "d38 DECIMAL(38, 10), ts");

                assertThat(query(ofOrders, "SELECT * FROM orders"))
                        .as(format)
                        .containsExactlyInAnyOrderElementsOf(expected);
                assertThat(query(ofTypes, "SELECT * FROM orders WHERE id = 1"))
                        .as(format)
                        .containsExactly("1, 1234567890123456789012345678.0123456789, 2024-02-29T12:34:56.123"
                                + (format.equals("json") ? "456Z" : ""));

                deployment
                        .admin()
                        .prepare(new Move("orders-" + format, Start.parse("snapshot"), Set.of(Part.ROWS)))
                        .apply();
                assertThat(deployment.publish("--once").awaitExit()).matches(result -> result.status() == 0);
                assertThat(query(ofOrders, "SELECT * FROM orders"))
                        .as(format)
                        .containsExactlyInAnyOrderElementsOf(expected);
            }
        }
    }

    /** What is left once Flink's changes have been applied. */
    private static List<String> query(String declaration, String select) throws Exception {
        List<String> rows = new ArrayList<>();
        String output = Programs.run(List.of(
                Programs.JAVA,
                "-Xmx768m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Programs.HOME.resolve("flink") + "/*",
                "../interop/FlinkSql.java",
                declaration,
                select));
        CHANGE.matcher(output)
                .results()
                .forEach(change -> assertThat(
                                change.group(1).equals("+") ? rows.add(change.group(2)) : rows.remove(change.group(2)))
                        .as(output)
                        .isTrue());
        return rows;
    }
}
