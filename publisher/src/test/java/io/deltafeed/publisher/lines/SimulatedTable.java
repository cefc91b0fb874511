package io.deltafeed.publisher.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.changes.Capabilities;
import io.deltafeed.changes.ChangeFeedRequest;
import io.deltafeed.changes.ChangeRange;
import io.deltafeed.changes.PlacedLine;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.LineFormat;
import io.deltafeed.lines.Line;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.publisher.GrowingLog;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** A random log that is written beforehand, and shown to publishers one commit at a time. */
final class SimulatedTable {
    final TableConfig config;
    final long finalVersion;
    long visibleVersion;

    private final TableFiles files;

    SimulatedTable(Path root, Random random) {
        TestLog log = TestLog.create(root);
        for (int commits = 10 + random.nextInt(30); commits > 0; commits--) {
            long next = log.latestVersion() + 1;
            switch (random.nextInt(8)) {
                case 0 -> log.commit(TestLog.action("commitInfo", Map.of()));
                case 1 ->
                    log.commit(
                            TestLog.add("a" + next),
                            TestLog.metadata("id" + next, TestLog.FEED_ON),
                            TestLog.protocol());
                case 2 ->
                    log.commit(
                            TestLog.add("a" + next),
                            TestLog.cdc("c" + next),
                            TestLog.remove("part-" + (next - 1) + "-0.parquet"));
                case 3 -> log.append(10 + random.nextInt(30));
                default -> log.append(1 + random.nextInt(3));
            }
        }
        this.finalVersion = log.latestVersion();
        this.visibleVersion = random.nextInt(10);
        this.files = Rig.filesAt(root);
        this.config = Config.parse("""
                version: 1
                kafka: {bootstrap.servers: unused}
                shares: [{name: s, schemas: [{name: d, tables: [{name: %s, location: "%s", publish: {urls: location, from: %s}}]}]}]
                """.formatted(
                                root.getFileName(),
                                root,
                                List.of("earliest", "latest", "snapshot", "0").get(random.nextInt(4))))
                .tables()
                .get(0);
    }

    String name() {
        return config.name().toString();
    }

    TableFiles files(Runnable beforeCall) {
        return GrowingLog.of(files, () -> visibleVersion, beforeCall);
    }

    /** What the query service would answer from that start, as {@code version line}. */
    List<String> changes(Origin origin) {
        try (DeltaTables tables = new DeltaTables()) {
            DeltaTable table = tables.open(files);
            long start = origin.start();
            List<String> answer = new ArrayList<>();
            if (start > finalVersion) {
                return answer;
            }
            LineEncoder encoder = LineEncoder.locating(config, files, LineFormat.DELTA);
            ChangeRange range = new SharedHistory(table, 0, PolicyConfig.NONE)
                    .changeFeed(
                            new ChangeFeedRequest(new Bound.Version(start), Optional.empty(), true, true),
                            new Capabilities(Set.of(LineFormat.DELTA), Set.of()));
            List<Line> opening = new ArrayList<>(range.head());
            if (origin.snapshot() != null) {
                long time = table.commit(start).timestampMillis();
                table.snapshot(start)
                        .files()
                        .forEach(file -> opening.add(new Line.SnapshotLine(
                                file, start, time, table.stateAt(start).metadata())));
            }
            opening.forEach(line -> answer.add(start + " " + new String(encoder.encode(line), UTF_8)));
            for (PlacedLine placed : range.lines().toList()) {
                if (origin.snapshot() == null || placed.position().version() > start) {
                    answer.add(placed.position().version() + " " + new String(encoder.encode(placed.line()), UTF_8));
                }
            }
            return answer;
        }
    }
}
