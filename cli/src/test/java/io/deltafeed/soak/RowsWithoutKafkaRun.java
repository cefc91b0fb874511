package io.deltafeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Ten million rows through the command and the route, each with a heap of 256 MiB. Linux only. Its name keeps it out of
 * the ordinary build; docs/guarantees.md has its command.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class RowsWithoutKafkaRun {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String ID = "\"after\":{\"id\":";
    private static final int CROWD = 50;
    private static final int STALLED = 28;

    @TempDir
    static Path folder;

    private static BulkFile huge;
    private static BulkFile large;
    private static DeltafeedProcess.Launcher deltafeed;
    private static DeltafeedProcess server;
    private static String tables;

    @BeforeAll
    static void serve() throws IOException {
        huge = BulkFile.ofUpdates(folder.resolve("huge.parquet"), Scale.of(10_000_000));
        large = BulkFile.ofUpdates(folder.resolve("large.parquet"), Scale.of(400_000));
        new BulkTable(folder.resolve("huge"), huge).commitFile();
        new BulkTable(folder.resolve("large"), large).commitFile();
        new RandomTable(folder.resolve("small"), 1).append(1);
        Files.writeString(
                folder.resolve("deltafeed.yaml"),
                Stream.of("huge", "large", "small")
                        .map(name ->
                                "{name: %1$s, location: %1$s, historyShared: true, accessModes: [url, rows], keys: id}"
                                        .formatted(name))
                        .collect(
                                joining(", ", "port: 0\nshares: [{name: s, schemas: [{name: d, tables: [", "]}]}]\n")));
        deltafeed = DeltafeedProcess.in(folder).jvmFlags("-Xmx256m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");
        server = deltafeed.start("serve");
        tables = server.awaitOutput("Serving \\d+ tables at (\\S+)\n").group(1) + "/shares/s/schemas/d/tables/";
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void theCommand() throws Exception {
        long began = System.nanoTime();
        Path notes = folder.resolve("notes");
        Process command = new ProcessBuilder(deltafeed.command("changes", "huge"))
                .directory(folder.toFile())
                .redirectError(notes.toFile())
                .start();

        assertThat(linesAfterAllEvents(huge, command.getInputStream())).isEmpty();
        assertThat(command.waitFor()).isZero();
        System.out.printf(
                "The command, %,d updates: %.0f s%n%s",
                huge.rows(), (System.nanoTime() - began) / 1e9, Files.readString(notes));
    }

    @Test
    void theRoute() throws Exception {
        measure("The route, %,d updates".formatted(huge.rows()), List.of(() -> read("huge", huge)));
    }

    @Test
    void aCrowd() throws Exception {
        measure(
                "%d responses of %,d updates".formatted(CROWD, large.rows()),
                Collections.nCopies(CROWD, () -> read("large", large)));
    }

    @Test
    void aResponseBesideThoseThatNobodyReads() throws Exception {
        List<InputStream> stalled = new ArrayList<>();
        for (int i = 0; i < STALLED; i++) {
            stalled.add(get("large/rows?startingVersion=1").body());
        }
        measure("One response beside " + STALLED + " that are not read", List.of(() -> read("large", large)));
        for (InputStream body : stalled) {
            body.close();
        }
    }

    private static void measure(String what, List<Callable<Integer>> requests) throws Exception {
        ExecutorService clients = Executors.newCachedThreadPool();
        long began = System.nanoTime();
        List<Future<Integer>> replies = requests.stream().map(clients::submit).toList();
        clients.shutdown();
        LongSummaryStatistics others = new LongSummaryStatistics();
        while (!clients.awaitTermination(200, TimeUnit.MILLISECONDS)) {
            long asked = System.nanoTime();
            assertThat(get("small/changes?startingVersion=0").body())
                    .asString(UTF_8)
                    .contains("{\"protocol\":");
            others.accept((System.nanoTime() - asked) / 1_000_000);
        }
        List<Integer> statuses = new ArrayList<>();
        for (Future<Integer> reply : replies) {
            statuses.add(reply.get());
        }
        assertThat(statuses).contains(200).isSubsetOf(200, 429);
        System.out.printf(
                "%s: %.0f s, %d refused, %s%n  /changes meanwhile: %.0f ms on average, %d at most%n",
                what,
                (System.nanoTime() - began) / 1e9,
                Collections.frequency(statuses, 429),
                server.usage(),
                others.getAverage(),
                others.getMax());
    }

    private static int read(String table, BulkFile file) throws Exception {
        HttpResponse<InputStream> response = get(table + "/rows?startingVersion=1");
        try (InputStream body = response.body()) {
            if (response.statusCode() == 200) {
                assertThat(linesAfterAllEvents(file, body))
                        .singleElement()
                        .asString()
                        .startsWith("{\"end\":{\"nextVersion\":2,");
            }
        }
        return response.statusCode();
    }

    private static HttpResponse<InputStream> get(String route) throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(tables + route))
                        .header("delta-sharing-capabilities", "responseformat=delta;readerfeatures=deletionvectors")
                        .build(),
                HttpResponse.BodyHandlers.ofInputStream());
    }

    /** Fails unless the first lines are the file's events, each once. */
    private static List<String> linesAfterAllEvents(BulkFile file, InputStream output) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(output, UTF_8), 1 << 16);
        BitSet seen = new BitSet();
        for (int i = 0; i < file.rows(); i++) {
            String line = lines.readLine();
            int start = line.indexOf(ID) + ID.length();
            int id = Integer.parseInt(line, start, line.indexOf(',', start), 10);
            if (!line.startsWith(file.startOfEvent(id))) {
                throw new AssertionError(line);
            }
            seen.set(id);
        }
        assertThat(seen.cardinality()).isEqualTo(file.rows());
        return lines.lines().toList();
    }
}
