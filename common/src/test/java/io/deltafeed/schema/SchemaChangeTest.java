package io.deltafeed.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaChangeTest {
    @Test
    void itFollowsFieldsByTheirPhysicalNamesAtAnyDepth() {
        Struct earlier = struct(
                field("a", "a", Scalar.INTEGER),
                field("b", "b", Scalar.STRING),
                field("items", "i", new ArrayOf(struct(field("x", "x", Scalar.FLOAT), field("y", "y", Scalar.LONG)))));
        Struct later = struct(
                field("b", "a", Scalar.LONG),
                field("a", "new", Scalar.STRING),
                field("parts", "i", new ArrayOf(struct(field("x", "x", Scalar.DOUBLE), field("z", "z", Scalar.LONG)))));

        SchemaChange change = SchemaChange.between(stored(earlier), stored(later));

        assertThat(change.added()).containsExactly("a", "parts.z");
        assertThat(change.dropped()).containsExactly("b", "items.y");
        assertThat(change.renamed())
                .containsExactly(new SchemaChange.Renamed("a", "b"), new SchemaChange.Renamed("items", "parts"));
        assertThat(change.widened())
                .extracting(widened -> widened.column() + " " + widened.from().asString() + " "
                        + widened.to().asString())
                .containsExactly("b integer long", "parts.x float double");
    }

    @Test
    void aTypeThatIsNotWiderMakesAnotherColumn() {
        Struct earlier =
                struct(field("id", "id", Scalar.LONG), field("home", "home", struct(field("x", "x", Scalar.LONG))));
        Struct later = struct(field("id", "id", Scalar.STRING), field("home", "home", Scalar.STRING));

        assertThat(SchemaChange.between(earlier, later))
                .isEqualTo(new SchemaChange(List.of("id", "home"), List.of("id", "home"), List.of(), List.of()));
    }

    private static Struct stored(Struct schema) {
        return Schemas.parse(Schemas.toMappedJson(schema).toString(), "name", List.of());
    }

    private static Struct struct(Field... fields) {
        return new Struct(List.of(fields));
    }

    private static Field field(String name, String physicalName, ColumnType type) {
        return new Field(name, type, physicalName, null, Field.Source.DATA_FILE, List.of(), false);
    }
}
