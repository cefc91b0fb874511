package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.deltafeed.publisher.TestKafka;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the consumer of docs/recipes.md that applies each version in one transaction. */
@Tag("slow")
class WholeVersionsRecipeTest {
    private static final String PRINT_COPY = """
            import sqlite3
            for version, row in sqlite3.connect("versions.db").execute("SELECT version, row FROM applied, copy"):
                print(version, row)
            """;

    @TempDir
    Path folder;

    @AutoClose
    RowsRig rows;

    private String python;

    @BeforeEach
    void findPython() {
        python = Stream.of("python3", "/usr/bin/python3")
                .filter(command -> run(command, "import confluent_kafka").isPresent())
                .findFirst()
                .orElse(null);
        assumeTrue(python != null, "Python has no confluent-kafka");
        rows = new RowsRig(folder);
    }

    @Test
    void theCopyIsAlwaysAWholeVersionAlsoWhenTheConsumerIsKilled() throws Exception {
        String progress = rows.rig.name + ".progress";
        RandomTable table = rows.create("t", "progressTopic", progress, "partitions", 3, "maxRowsPerSecond", 150);
        Map<Long, Set<RandomRow>> versions =
                new HashMap<>(Map.of(1L, Set.copyOf(table.rows().values())));
        versions.put(table.append(200), Set.copyOf(table.rows().values()));
        while (table.latestVersion() < 15) {
            versions.put(table.change(150), Set.copyOf(table.rows().values()));
        }
        Files.writeString(
                folder.resolve("versions.py"),
                Pattern.compile("(?s)`versions.py`.*?```python\n(.*?)```")
                        .matcher(Files.readString(Path.of("../docs/recipes.md")))
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1));
        ProcessBuilder recipe = new ProcessBuilder(
                        python, "versions.py", TestKafka.SERVERS, "s.d.t", rows.topic("t"), progress)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        rows.rig.start();
        await().ignoreExceptions().until(() -> !rows.records("t").isEmpty());

        for (long goal : List.of(1L, 4L, table.latestVersion())) {
            Process consumer = recipe.start();
            try {
                await().until(() -> {
                    assertThat(consumer.isAlive()).isTrue();
                    Map<Long, Set<RandomRow>> copy = copy();
                    assertThat(versions).containsAllEntriesOf(copy);
                    return copy.keySet().stream().anyMatch(version -> version >= goal);
                });
            } finally {
                consumer.destroyForcibly().waitFor();
            }
        }
    }

    /** The version that the copy says it has, with its rows. It is empty while there are none. */
    private Map<Long, Set<RandomRow>> copy() {
        return run(python, PRINT_COPY)
                .orElse("")
                .lines()
                .map(line -> line.split(" ", 2))
                .collect(Collectors.groupingBy(
                        line -> Long.valueOf(line[0]),
                        Collectors.mapping(line -> RandomRow.parse(line[1]), Collectors.toSet())));
    }

    /** Empty if the program fails. */
    private Optional<String> run(String command, String program) {
        try {
            Process process = new ProcessBuilder(command, "-c", program)
                    .directory(folder.toFile())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return process.waitFor() == 0 ? Optional.of(output) : Optional.empty();
        } catch (IOException | InterruptedException e) {
            return Optional.empty();
        }
    }
}
