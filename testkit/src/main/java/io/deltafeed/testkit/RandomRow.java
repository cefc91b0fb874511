package io.deltafeed.testkit;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A row of a {@link RandomTable}.
 *
 * @param written the version that last changed it
 */
public record RandomRow(
        long id,
        String region,
        long written,
        @Nullable String note,
        @Nullable List<@Nullable String> tags) {

    static final String SCHEMA = """
            {"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}},\
            {"name":"region","type":"string","nullable":true,"metadata":{}},\
            {"name":"written","type":"long","nullable":true,"metadata":{}},\
            {"name":"note","type":"string","nullable":true,"metadata":{}},\
            {"name":"tags","type":{"type":"array","elementType":"string","containsNull":true},\
            "nullable":true,"metadata":{}}]}""";

    /** Without {@code region}, which partitions the table. */
    static final String STORED_FIELDS = """
            optional int64 id; optional int64 written; optional binary note (STRING);
            optional group tags (LIST) { repeated group list { optional binary element (STRING); } }""";

    private static final List<@Nullable String> WORDS = Arrays.asList(null, "", "plain", "\"q\" \\ \n\1", "é 東京 😀");

    static RandomRow of(long id, long version, Random random) {
        List<@Nullable String> tags = Stream.<@Nullable String>generate(() -> word(random))
                .limit(random.nextInt(4))
                .toList();
        String region = random.nextBoolean() ? "north" : "south";
        return new RandomRow(id, region, version, word(random), random.nextInt(5) == 0 ? null : tags);
    }

    /** Reads {@code before} or {@code after} of an event. */
    public static @Nullable RandomRow parse(String json) {
        return JsonMapper.shared().readValue(json, RandomRow.class);
    }

    void fill(Group row) {
        row.append("id", id).append("written", written);
        if (note != null) {
            row.append("note", note);
        }
        if (tags != null) {
            Group list = row.addGroup("tags");
            for (String tag : tags) {
                Group item = list.addGroup("list");
                if (tag != null) {
                    item.append("element", tag);
                }
            }
        }
    }

    private static @Nullable String word(Random random) {
        return WORDS.get(random.nextInt(WORDS.size()));
    }
}
