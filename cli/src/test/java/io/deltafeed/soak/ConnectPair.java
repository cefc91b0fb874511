package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.ConnectWorker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** Two Connect workers that run the connector {@code lake}, and what their operator sees and does. */
final class ConnectPair implements AutoCloseable {
    static final String GROUP = "soak";

    /** How long a failed task is left alone, to see whether it comes back by itself. */
    private static final Duration FORBEARANCE = Duration.ofSeconds(10);

    /** A task has opened a table, as its worker's log tells. */
    record Opening(Instant time, ConnectWorker worker, int task) {}

    /** How often a task showed as FAILED, by the root cause and by what ended that. */
    final Map<String, Integer> failures = new TreeMap<>();

    private final ConnectWorker.Cluster cluster;
    private final List<ConnectWorker> workers = new ArrayList<>();
    private ConnectWorker absent;

    ConnectPair(Path folder, String bootstrapServers, String version, boolean isExactlyOnce) {
        cluster = ConnectWorker.cluster(Path.of(".."), folder, bootstrapServers)
                .version(version)
                .jvmFlags(
                        "-Xmx384m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Dorg.slf4j.simpleLogger.showDateTime=true",
                        "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSXXX")
                .with("group.id", GROUP)
                .with("exactly.once.source.support", isExactlyOnce ? "enabled" : "disabled")
                .with("key.converter.schemas.enable", "false")
                .with("value.converter.schemas.enable", "false")
                .with("offset.flush.interval.ms", "1000")
                .with("session.timeout.ms", "4000")
                .with("heartbeat.interval.ms", "500")
                .with("scheduled.rebalance.max.delay.ms", "0")
                .with("worker.unsync.backoff.ms", "1000");
    }

    /** Starts workers until two are alive. */
    void replenish() throws IOException {
        if (absent != null && !absent.process().isAlive()) {
            workers.remove(absent);
            absent.close();
        }
        absent = null;
        while (workers.size() < 2) {
            workers.add(cluster.start());
        }
    }

    /** Requests go to the other worker until {@link #replenish}. */
    void avoid(ConnectWorker worker) {
        absent = worker;
    }

    /** Repeats a request about the connector until it succeeds, since a rebalance may refuse it. */
    JsonNode call(String method, String path, Object body) {
        ConnectWorker worker = workers.get(workers.get(0).equals(absent) ? 1 : 0);
        return await(method + " " + path)
                .until(() -> worker.call(method, "/connectors/lake" + path, body), reply -> reply.status() / 100 == 2)
                .body();
    }

    /** After a freeze, Connect's leader may refuse {@code restart?includeTasks=true} for minutes, so tasks go one by one. */
    void restart(int task) {
        call("POST", "/tasks/" + task + "/restart", null);
    }

    /** The stored offset. It is a missing node if the table has none. */
    JsonNode offset(String table) {
        JsonNode stored = call("GET", "/offsets", null).required("offsets");
        return stored.valueStream()
                .filter(entry -> entry.at("/partition/table").asString().equals(table))
                .findAny()
                .map(entry -> entry.required("offset"))
                .orElse(stored.path(-1));
    }

    Optional<Opening> lastOpening(String table) {
        Pattern line = Pattern.compile(
                "^(\\S+) \\[task-thread-lake-(\\d+)] INFO \\S+ - The table " + table + " goes on", Pattern.MULTILINE);
        return workers.stream()
                .flatMap(worker -> line.matcher(worker.process().err())
                        .results()
                        .map(found ->
                                new Opening(Instant.parse(found.group(1)), worker, Integer.parseInt(found.group(2)))))
                .max(Comparator.comparing(Opening::time));
    }

    /** Until that many tasks have been in that state for a while. */
    void awaitTasks(int count, String state) {
        await(count + " tasks " + state)
                .during(Duration.ofSeconds(1))
                .until(
                        () -> afterMending(() -> tasks().findValuesAsString("state")),
                        states -> states.size() == count && states.stream().allMatch(state::equals));
    }

    /** Restarts the tasks that fail meanwhile. */
    <T> T awaitWhileMending(String what, Callable<T> look, Predicate<T> isDone) {
        return await(what).until(() -> afterMending(look), isDone);
    }

    @Override
    public void close() {
        workers.forEach(ConnectWorker::close);
    }

    private <T> T afterMending(Callable<T> look) throws Exception {
        List<String> traces = traces();
        if (!traces.isEmpty()) {
            assertThat(traces)
                    .as("Connect may fail a task, the connector may not")
                    .noneMatch(trace -> trace.contains("io.deltafeed"));
            Instant end = Instant.now().plus(FORBEARANCE);
            await("forbearance").until(() -> traces().isEmpty() || Instant.now().isAfter(end));
            boolean needsRestart = !traces().isEmpty();
            if (needsRestart) {
                tasks().valueStream()
                        .filter(task -> task.has("trace"))
                        .forEach(task -> restart(task.required("id").asInt()));
                await("the restart").until(() -> traces().isEmpty());
            }
            traces.forEach(trace -> failures.merge(
                    trace.replaceFirst("(?s).*\\b(\\w+Exception):.*", "$1")
                            + (needsRestart ? ", restarted" : ", passed"),
                    1,
                    Integer::sum));
        }
        return look.call();
    }

    private JsonNode tasks() {
        return call("GET", "/status", null).required("tasks");
    }

    /** Only a failed task has one. */
    private List<String> traces() {
        return tasks().findValuesAsString("trace");
    }

    private ConditionFactory await(String what) {
        return Deployment.await()
                .alias(what)
                .failFast(() -> assertThat(workers)
                        .filteredOn(worker -> !worker.equals(absent))
                        .extracting(ConnectWorker::process)
                        .allMatch(process -> process.isAlive()));
    }

    /** The logs of the workers that are left. */
    @Override
    public String toString() {
        return workers.stream().map(ConnectWorker::process).toList().toString();
    }
}
