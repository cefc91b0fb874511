package io.deltafeed.schema;

import io.deltafeed.schema.ColumnType.Struct;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How one schema differs from an earlier one. A field inside a column is named by its path, with dots. A column whose
 * type is replaced by one that is not wider counts as dropped and added.
 */
public record SchemaChange(List<String> added, List<String> dropped, List<Renamed> renamed, List<Widened> widened) {
    public record Renamed(String from, String to) {}

    public record Widened(String column, JsonNode from, JsonNode to) {}

    public static SchemaChange between(Struct earlier, Struct later) {
        SchemaChange change =
                new SchemaChange(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        change.compare("", earlier, "", later);
        return change;
    }

    private void compare(String earlierPrefix, Struct earlier, String prefix, Struct later) {
        for (Field was : earlier.fields()) {
            if (successor(was, later) == null) {
                dropped.add(earlierPrefix + was.name());
            }
        }
        for (Field field : later.fields()) {
            Field was = Evolution.counterpart(field, earlier);
            if (was == null || successor(was, later) == null) {
                added.add(prefix + field.name());
            } else {
                compare(earlierPrefix + was.name(), was, prefix + field.name(), field);
            }
        }
    }

    private void compare(String earlierPath, Field was, String path, Field field) {
        if (!was.name().equals(field.name())) {
            renamed.add(new Renamed(earlierPath, path));
        }
        if (!outline(was).equals(outline(field))) {
            widened.add(new Widened(path, Schemas.toJson(was.type()), Schemas.toJson(field.type())));
        }
        List<Struct> inEarlier = was.type().structs().toList();
        List<Struct> inLater = field.type().structs().toList();
        for (int i = 0; i < inEarlier.size(); i++) {
            compare(earlierPath + ".", inEarlier.get(i), path + ".", inLater.get(i));
        }
    }

    /** The field that holds the earlier one's values now. */
    private static @Nullable Field successor(Field was, Struct later) {
        Field field = Evolution.counterpart(was, later);
        return field != null && Evolution.keepsEverything(outline(was), outline(field)) ? field : null;
    }

    /** The field's type without the fields inside it, which are compared by themselves. */
    private static ColumnType outline(Field field) {
        return field.type().mapStructs(struct -> new Struct(List.of()));
    }
}
