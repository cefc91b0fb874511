package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.log.Start;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.admin.Mover;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.Mirror;
import io.deltafeed.testkit.RandomPolicy;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One seed's table, with the writers that change it, its operator and its consumer. Each value of {@code ssn} is private. */
final class OperatedTable {
    private static final List<String> FORMATS = List.of("json", "connect-json", "avro");
    private static final Pattern MOVE = Pattern.compile("checkpoint move \\S+ --to (\\w+)( --only rows)?");

    private final String name;
    private final Random random;
    private final Deployment deployment;
    private final ShiftingTable data;
    private final boolean hasKeys;
    private final String feed;
    private final Map<String, Object> rows = new HashMap<>();
    private final Map<String, Object> policy = new HashMap<>();
    private final Map<String, String> masks = new HashMap<>();
    private final Set<String> namesOfSsn = new TreeSet<>(Set.of("ssn"));

    /** The topics that the consumer has read into its copy, in order. */
    private final List<String> consumed = new ArrayList<>();

    private final List<String> story = new ArrayList<>();
    private boolean hasChosenGap;
    private @Nullable Gap gap;

    OperatedTable(Path folder, long seed, Deployment deployment) {
        this.name = "t" + seed;
        // The first values of neighbouring seeds are alike, so the seed is scattered.
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.deployment = deployment;
        this.data = new ShiftingTable(folder.resolve(name), random.nextLong(), random.nextBoolean());
        this.hasKeys = seed % 5 != 4;
        this.feed = List.of("files", "auto", "changes", "changes").get(random.nextInt(4));
        rows.put("unchanged", hasKeys && seed % 2 == 0 ? "skip" : "auto");
        rows.putAll(Map.of(
                "format",
                FORMATS.get((int) (seed % 3)),
                "envelope",
                random.nextInt(3) == 0 ? "flat" : "debezium",
                "keys",
                hasKeys ? List.of("id") : List.of(),
                "heal",
                seed % 7 != 6));
        policy.put("exclude", List.of("ssn"));
        useNewTopic();
        deployment.add(name, data.root(), Map.of("feed", feed, "rows", rows)).put("policy", policy);
        data.append(8);
        if (!data.hasFeed()) {
            data.change();
            data.setFeed(true);
        }
    }

    String fullName() {
        return "s.d." + name;
    }

    boolean hasGap() {
        return gap != null;
    }

    /** What happens while no publisher runs. */
    void live() throws IOException {
        for (int step = 0; step < 4; step++) {
            story.add(act(random.nextInt(34)));
            data.change();
        }
    }

    private String act(int choice) throws IOException {
        Optional<String> spare = data.columnNames().stream()
                .filter(column -> column.startsWith("extra"))
                .findFirst();
        String fresh = "extra" + story.size();
        switch (choice) {
            case 0, 1 -> spare.ifPresent(column -> data.rename(column, fresh));
            case 2 -> spare.ifPresent(data::drop);
            case 3 -> data.addColumn(fresh);
            case 4, 5, 6 -> data.widenKey();
            case 7, 8 -> data.restore(1 + random.nextInt(6));
            case 9 -> data.cleanLog();
            case 10 -> data.replace();
            case 11 -> data.repeatKey();
            case 12 -> {
                data.nameOf("ssn").ifPresent(ssn -> {
                    var unused = random.nextBoolean() ? data.rename(ssn, "tax" + story.size()) : data.drop(ssn);
                });
                data.forgetEarlierVersions();
            }
            case 13 -> policy.put("where", random.nextBoolean() ? "region = 'eu'" : "region = 'us'");
            case 14 -> {
                masks.put(random.nextBoolean() ? "note" : "id", "hash");
                policy.putAll(Map.of("mask", masks, "hashKey", "key " + story.size()));
            }
            case 15 ->
                rows.put(
                        "columns",
                        Stream.concat(Stream.of("id", "note"), spare.filter(column -> random.nextBoolean()).stream())
                                .toList());
            default -> {
                if (feed.equals("auto") && choice % 2 == 0) {
                    data.setFeed(!data.hasFeed());
                }
                data.append(1 + random.nextInt(6));
                return "append";
            }
        }
        // An operator who gives no keys, or turns healing off, has chosen to go on after such a change.
        hasChosenGap |= !hasKeys || rows.get("heal").equals(false);
        return "act " + choice + " at version " + data.log().latestVersion();
    }

    /** Does what the manual says, and takes one of the moves that the message offers. */
    void remedy(Problem stop, Runnable saveConfiguration) {
        story.add(stop.code());
        List<MatchResult> offered = MOVE.matcher(stop.message()).results().toList();
        switch (stop.code()) {
            case "POLICY_MISMATCH" -> {
                data.nameOf("ssn").ifPresent(namesOfSsn::add);
                policy.put("exclude", data.nameOf("ssn").stream().toList());
                policy.put("excludeIfPresent", namesOfSsn);
            }
            case "SCHEMA_REFUSED" -> {
                useNewTopic();
                move("snapshot", true, saveConfiguration);
            }
            case "DUPLICATE_KEY", "HISTORY_LOST", "TABLE_REPLACED", "POSITION_UNSAFE" -> {
                data.dropRepeatedKeys();
                MatchResult chosen = offered.get(random.nextInt(offered.size()));
                hasChosenGap |= chosen.group(1).matches("\\d+");
                move(chosen.group(1), chosen.group(2) != null, saveConfiguration);
            }
            default -> throw new AssertionError(this + " has stopped without a cause: " + stop);
        }
    }

    /** Follows the remedy of its gap. */
    void closeGap(Runnable saveConfiguration) {
        assertThat(gap.message()).contains("--to snapshot --only rows");
        if (gap.message().contains("new rows.topic")) {
            useNewTopic();
        }
        data.dropRepeatedKeys();
        move("snapshot", true, saveConfiguration);
    }

    void audit(FeedStatus status) {
        Mirror mirror = new Mirror();
        for (String topic : consumed) {
            deployment.readIfPresent(topic, record -> {
                assertThat(record.key() + record.value()).as(toString()).doesNotContain("ssn-");
                mirror.apply(record.key(), record.value());
            });
        }
        assertThat(status.state()).as("%s: %s", this, status).isEqualTo(State.CURRENT);
        gap = status.gap();
        if (gap == null) {
            assertThat(mirror)
                    .as(toString())
                    .matches(
                            copy -> copy.equalsTable(allowedRows()),
                            allowedRows().toString());
        } else {
            assertThat(hasChosenGap)
                    .as("%s has a gap that nobody chose: %s", this, gap)
                    .isTrue();
        }
    }

    @Override
    public String toString() {
        return name + " " + rows + " " + policy + " " + story;
    }

    private List<Map<String, String>> allowedRows() {
        List<Map<String, String>> allowed = data.rows().stream()
                .filter(row -> !policy.containsKey("where")
                        || policy.get("where").equals("region = '" + row.get("region") + "'"))
                .toList();
        for (Map<String, String> row : allowed) {
            data.nameOf("ssn").ifPresent(row::remove);
            row.keySet().retainAll((Collection<?>) rows.getOrDefault("columns", data.columnNames()));
            masks.keySet()
                    .forEach(column -> row.put(
                            column,
                            RandomPolicy.hash((String) policy.get("hashKey"), data.textOf(column, row.get(column)))));
        }
        return allowed;
    }

    private void useNewTopic() {
        if (!hasKeys) {
            consumed.clear();
        }
        rows.put("topic", name + "." + story.size());
        consumed.add((String) rows.get("topic"));
    }

    /** The consumer starts from an empty copy if the move says that it must. */
    private void move(String to, boolean onlyRows, Runnable saveConfiguration) {
        saveConfiguration.run();
        story.add("move to " + to);
        Mover mover = deployment
                .admin()
                .prepare(new Move(name, Start.parse(to), onlyRows ? Set.of(Part.ROWS) : Set.of(Part.values())));
        if (String.join(" ", mover.apply()).contains("must start from an empty copy")) {
            assertThat(policy.containsKey("where") || masks.containsKey("id"))
                    .as("%s has no keys to hide from its new topic", this)
                    .isTrue();
            consumed.subList(0, consumed.size() - 1).clear();
        }
    }
}
