package io.deltafeed.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A seeded policy for a {@link PeopleTable}, under the names that its fields have now, with a model of what it allows. */
public final class RandomPolicy {
    private static final String HASH_KEY = "a key for hashing";
    private static final List<String> PATHS =
            List.of("region", "age", "ssn", "email", "home", "home.street", "contacts.phone");
    private static final List<String> LEAVES = List.of(
            "id",
            "region",
            "age",
            "note",
            "ssn",
            "email",
            "home.street",
            "home.city",
            "contacts.phone",
            "contacts.kind");

    /** SQL's three outcomes are 0 for false, 1 for unknown and 2 for true. */
    private record Where(String sql, ToIntFunction<Person> outcome) {}

    private final PeopleTable table;
    private final Random random;
    private final Map<String, String> rules = new TreeMap<>();
    /** The paths of {@code include}, by their first names. */
    private final List<String> included = new ArrayList<>();
    /** The paths whose rule is that {@code include} lacks them. */
    private final List<String> unlisted = new ArrayList<>();

    private final List<String> onlyIfPresent = new ArrayList<>();
    private final Where where;

    public RandomPolicy(PeopleTable table, long seed) {
        this.table = table;
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        for (String path : PATHS) {
            if (random.nextInt(path.equals("home") ? 6 : 2) == 0 || path.equals("ssn")) {
                rules.put(path, List.of("exclude", "nullify", "hash").get(random.nextInt(path.equals("home") ? 2 : 3)));
            }
        }
        if (random.nextInt(4) == 0) {
            rules.put("id", "hash");
        }
        this.where = condition(random.nextInt(4));
        List<String> excluded = rules.keySet().stream()
                .filter(path -> "exclude".equals(rules.get(path)))
                .toList();
        excluded.stream().filter(path -> random.nextBoolean()).forEach(onlyIfPresent::add);
        if (random.nextBoolean()) {
            excluded.stream().filter(path -> random.nextInt(4) > 0).forEach(unlisted::add);
            LEAVES.stream()
                    .filter(leaf -> unlisted.stream().noneMatch(path -> (leaf + ".").startsWith(path + ".")))
                    .forEach(included::add);
        }
    }

    /** The value of {@code policy}. */
    public Map<String, Object> settings() {
        List<String> exclude = new ArrayList<>();
        List<String> excludeIfPresent = new ArrayList<>(List.of("passport", "home.door"));
        Map<String, String> mask = new TreeMap<>();
        rules.forEach((path, rule) -> {
            if (!rule.equals("exclude")) {
                mask.put(named(path).toUpperCase(Locale.ROOT), rule);
            } else if (!unlisted.contains(path)) {
                (onlyIfPresent.contains(path) ? excludeIfPresent : exclude).add(named(path));
            }
        });
        Map<String, Object> settings = new TreeMap<>(Map.of(
                "exclude",
                exclude,
                "excludeIfPresent",
                excludeIfPresent,
                "mask",
                mask,
                "hashKey",
                HASH_KEY,
                "where",
                where.sql()));
        if (!included.isEmpty()) {
            settings.put("include", included.stream().map(this::named).toList());
        }
        return settings;
    }

    /** The rows that may leave, as the {@code json} format has them, under their fields' first names. */
    public List<JsonNode> allowedRows() {
        return table.rows().stream()
                .filter(this::keeps)
                .map(person -> {
                    JsonNode row =
                            JsonMapper.shared().readTree(JsonMapper.shared().writeValueAsString(person));
                    rules.forEach((path, rule) -> apply(rule, List.of(path.split("\\.", -1)), row));
                    return row;
                })
                .toList();
    }

    /** Texts that must appear nowhere. */
    public List<String> forbidden() {
        Stream<String> hidden = rules.keySet().stream()
                .map(path -> path.equals("home") ? "street" : path.substring(path.indexOf('.') + 1))
                .map(Person::markOf);
        Stream<String> filtered =
                table.everWritten().stream().filter(person -> !keeps(person)).map(Person::note);
        return Stream.of(hidden, filtered, Stream.of(HASH_KEY))
                .flatMap(texts -> texts)
                .toList();
    }

    @Override
    public String toString() {
        return settings().toString();
    }

    public static String hash(String key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
            return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private boolean keeps(Person person) {
        return where.outcome().applyAsInt(person) == 2;
    }

    private static void apply(String rule, List<String> path, JsonNode node) {
        String name = path.get(0);
        if (node.isArray()) {
            node.forEach(item -> apply(rule, path, item));
        } else if (path.size() > 1) {
            apply(rule, path.subList(1, path.size()), node.path(name));
        } else if (node instanceof ObjectNode parent && rule.equals("exclude")) {
            parent.remove(name);
        } else if (node instanceof ObjectNode parent) {
            parent.put(
                    name,
                    rule.equals("nullify") || node.path(name).isNull()
                            ? null
                            : hash(HASH_KEY, node.path(name).asString()));
        }
    }

    private String named(String path) {
        return Stream.of(path.split("\\.", -1)).map(table::nameOf).collect(Collectors.joining("."));
    }

    private Where condition(int depth) {
        if (depth == 0) {
            return test();
        }
        Where left = condition(depth - 1);
        Where right = condition(random.nextInt(depth));
        return switch (random.nextInt(4)) {
            case 0 ->
                new Where("NOT (" + left.sql() + ")", row -> 2 - left.outcome().applyAsInt(row));
            case 1 ->
                new Where(
                        "(" + left.sql() + " AND " + right.sql() + ")",
                        row -> Math.min(
                                left.outcome().applyAsInt(row), right.outcome().applyAsInt(row)));
            default ->
                new Where(
                        "(" + left.sql() + " OR " + right.sql() + ")",
                        row -> Math.max(
                                left.outcome().applyAsInt(row), right.outcome().applyAsInt(row)));
        };
    }

    private Where test() {
        int bound = 12 + random.nextInt(14);
        String region = Person.REGIONS.get(random.nextInt(2));
        Function<Person, @Nullable String> city =
                row -> row.home() == null ? null : row.home().city();
        return switch (random.nextInt(10)) {
            case 0 -> test("region", "= '" + region + "'", Person::region, region::equals);
            case 1 -> test("region", "NOT IN ('" + region + "', 'x')", Person::region, value -> !value.equals(region));
            case 2 -> test("age", ">= " + bound, Person::age, age -> age >= bound);
            case 3 -> test("age", "< " + bound + ".5", Person::age, age -> age <= bound);
            case 4 -> test("age", "BETWEEN 12 AND " + bound, Person::age, age -> age >= 12 && age <= bound);
            case 5 -> test("home.city", "<> 'Oslo'", city, value -> !value.equals("Oslo"));
            case 6 -> test("ssn", "NOT LIKE '%1_'", Person::ssn, ssn -> ssn.charAt(ssn.length() - 2) != '1');
            case 7 ->
                new Where(named("age") + " IN (" + bound + ", NULL)", row -> Objects.equals(row.age(), bound) ? 2 : 1);
            case 8 -> new Where(named("region") + " IS NOT NULL", row -> row.region() == null ? 0 : 2);
            default -> new Where(named("home.city") + " IS NULL", row -> city.apply(row) == null ? 2 : 0);
        };
    }

    private <T> Where test(String path, String sql, Function<Person, @Nullable T> column, Predicate<T> holds) {
        return new Where(named(path) + " " + sql, row -> {
            T value = column.apply(row);
            return value == null ? 1 : holds.test(value) ? 2 : 0;
        });
    }
}
