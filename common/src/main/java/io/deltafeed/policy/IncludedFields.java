package io.deltafeed.policy;

import static java.util.stream.Collectors.toSet;

import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What {@code include} means in one version's schema. A name means the field that has it there, or else the field that
 * has it in a later schema. Unlike a rule that hides, it must not mean both.
 */
final class IncludedFields {
    private final List<String> names;
    private final Struct schema;
    private final List<Struct> later;
    private final Set<List<String>> listed;

    IncludedFields(List<String> names, Struct schema, List<Struct> later) {
        this.names = names;
        this.schema = schema;
        this.later = later;
        this.listed =
                names.stream().flatMap(this::meantHere).map(ColumnPath::names).collect(toSet());
    }

    /** The paths of the outermost fields that stay back. */
    Stream<List<String>> leftOut() {
        Set<List<String>> parents = new HashSet<>();
        listed.forEach(path -> IntStream.range(1, path.size()).forEach(length -> parents.add(path.subList(0, length))));
        return names.isEmpty() ? Stream.empty() : leftOut(schema, List.of(), parents);
    }

    /** A name that renames have passed from one field to another, if it matters which of the two is meant. */
    Optional<String> movedName() {
        return later.stream()
                .filter(other -> !listed.equals(pathsOf(names.stream().flatMap(name -> meantIn(other, name)))))
                .flatMap(other ->
                        names.stream().filter(name -> !pathsOf(meantHere(name)).equals(pathsOf(meantIn(other, name)))))
                .findFirst();
    }

    private Stream<List<String>> leftOut(Struct struct, List<String> parent, Set<List<String>> parentsOfListed) {
        return struct.fields().stream()
                .filter(field -> field.source() != Field.Source.ROW_ID)
                .flatMap(field -> {
                    List<String> path = Stream.concat(parent.stream(), Stream.of(field.name()))
                            .toList();
                    if (listed.contains(path)) {
                        return Stream.empty();
                    }
                    return parentsOfListed.contains(path)
                            ? field.type().structs().flatMap(inner -> leftOut(inner, path, parentsOfListed))
                            : Stream.of(path);
                });
    }

    private Stream<ColumnPath> meantHere(String name) {
        List<ColumnPath> own = ColumnPath.allNamed(name, schema).toList();
        return own.isEmpty()
                ? later.stream()
                        .flatMap(other -> ColumnPath.allNamed(name, other))
                        .flatMap(path -> path.in(schema))
                : own.stream();
    }

    /** The fields of this schema that have the name in the other one, or had it until they were dropped. */
    private Stream<ColumnPath> meantIn(Struct other, String name) {
        List<ColumnPath> there = ColumnPath.allNamed(name, other).toList();
        return there.isEmpty()
                ? meantHere(name)
                : Stream.concat(
                        there.stream().flatMap(path -> path.in(schema)),
                        meantHere(name).filter(path -> path.in(other).findAny().isEmpty()));
    }

    private static Set<List<String>> pathsOf(Stream<ColumnPath> fields) {
        return fields.map(ColumnPath::names).collect(toSet());
    }
}
