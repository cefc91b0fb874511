package io.deltafeed.policy;

import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Evolution;
import io.deltafeed.schema.Field;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A column of one schema, and the fields that lead from it to one inside it. */
record ColumnPath(List<Field> fields) {
    /** All that a dotted name may mean, since a name may itself hold a dot. It passes through arrays and maps. */
    static Stream<ColumnPath> allNamed(String dotted, Struct struct) {
        return IntStream.rangeClosed(0, dotted.length())
                .filter(end -> end == dotted.length() || dotted.charAt(end) == '.')
                .boxed()
                .flatMap(end -> ColumnNames.meantBy(dotted.substring(0, end), struct.fields(), Field::name).stream()
                        .flatMap(field -> end == dotted.length()
                                ? Stream.of(new ColumnPath(List.of(field)))
                                : field.type()
                                        .structs()
                                        .flatMap(inner -> allNamed(dotted.substring(end + 1), inner))
                                        .map(rest -> rest.under(field))));
    }

    static boolean isIn(Struct struct, String dotted) {
        return allNamed(dotted, struct).findAny().isPresent();
    }

    /** The one value of a row that the names lead to, through structs alone. */
    static Optional<ColumnPath> named(List<String> names, Struct struct) {
        Field field = struct.field(names.get(0));
        if (field == null || names.size() == 1) {
            return Optional.ofNullable(field).map(last -> new ColumnPath(List.of(last)));
        }
        return field.type() instanceof Struct inner
                ? named(rest(names), inner).map(rest -> rest.under(field))
                : Optional.empty();
    }

    /** The same field in another version's schema, where it may have other names. */
    Stream<ColumnPath> in(Struct other) {
        Field field = Evolution.counterpart(column(), other);
        if (field == null || fields.size() == 1) {
            return Stream.ofNullable(field).map(last -> new ColumnPath(List.of(last)));
        }
        return field.type().structs().flatMap(new ColumnPath(rest(fields))::in).map(rest -> rest.under(field));
    }

    Field column() {
        return fields.get(0);
    }

    ColumnType type() {
        return fields.get(fields.size() - 1).type();
    }

    List<String> names() {
        return fields.stream().map(Field::name).toList();
    }

    /** The column without any field that is off this path, which must lead through structs alone. */
    Field pruned() {
        return fields.size() == 1
                ? column()
                : column().with(new Struct(List.of(new ColumnPath(rest(fields)).pruned())), column().source());
    }

    /** For a version that lacks the field. */
    ColumnPath alwaysNull() {
        return new ColumnPath(rest(fields)).under(column().with(column().type(), Field.Source.NOWHERE));
    }

    private ColumnPath under(Field parent) {
        return new ColumnPath(Stream.concat(Stream.of(parent), fields.stream()).toList());
    }

    private static <T> List<T> rest(List<T> path) {
        return path.subList(1, path.size());
    }
}
