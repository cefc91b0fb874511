package io.deltafeed.server.hints;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.schema.ColumnNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Turns a {@code jsonPredicateHints} tree into a test of files. A part that is malformed, or past a limit, is {@link
 * Match#UNKNOWN}, as the protocol asks. Each {@code not} is pushed down to the comparisons, where nulls are decided.
 */
final class PredicateCompiler {
    static final int MAX_DEPTH = 200;
    static final int MAX_OPERATIONS = 2_000;
    private static final int MAX_CHARACTERS = 1 << 20;

    /** The tree of a megabyte of empty objects would take thirty. */
    private static final JsonMapper TREES = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxTokenCount(100L * MAX_OPERATIONS)
                            .build())
                    .build())
            .build();

    private final Metadata metadata;
    private List<Column> columns = List.of();
    private int operations;

    PredicateCompiler(Metadata metadata) {
        this.metadata = metadata;
    }

    Function<FileFacts, Match> compile(String json) {
        if (json.length() > MAX_CHARACTERS) {
            return PredicateCompiler::unknown;
        }
        try {
            columns = Column.of(metadata);
            return compile(TREES.readTree(json), false, 1);
        } catch (JacksonException | DeltafeedException malformed) {
            return PredicateCompiler::unknown;
        }
    }

    private Function<FileFacts, Match> compile(JsonNode node, boolean negated, int depth) {
        JsonNode children = node.path("children");
        if (depth > MAX_DEPTH || ++operations > MAX_OPERATIONS || !children.isArray() || children.isEmpty()) {
            return PredicateCompiler::unknown;
        }
        String op = node.path("op").asString("");
        return switch (op) {
            case "and", "or" -> junction(op.equals("and") != negated, children, negated, depth);
            case "not" ->
                children.size() == 1 ? compile(children.get(0), !negated, depth + 1) : PredicateCompiler::unknown;
            case "isNull" ->
                children.size() == 1 ? isNull(column(children.get(0)), negated) : PredicateCompiler::unknown;
            default ->
                children.size() == 2
                        ? comparison(op, children.get(0), children.get(1), negated)
                        : PredicateCompiler::unknown;
        };
    }

    private Function<FileFacts, Match> junction(boolean isAnd, JsonNode children, boolean negated, int depth) {
        List<Function<FileFacts, Match>> parts = new ArrayList<>();
        for (JsonNode child : children) {
            parts.add(compile(child, negated, depth + 1));
            if (operations > MAX_OPERATIONS) {
                parts.add(PredicateCompiler::unknown);
                break;
            }
        }
        Match decisive = isAnd ? Match.NONE : Match.ALL;
        return file -> {
            Match match = decisive.not();
            for (int i = 0; i < parts.size() && match != decisive; i++) {
                Match part = parts.get(i).apply(file);
                match = isAnd ? match.and(part) : match.or(part);
            }
            return match;
        };
    }

    private static Function<FileFacts, Match> isNull(@Nullable Column column, boolean negated) {
        if (column == null) {
            return PredicateCompiler::unknown;
        }
        return file -> negated
                ? file.values(column).nulls().not()
                : file.values(column).nulls();
    }

    private Function<FileFacts, Match> comparison(String op, JsonNode left, JsonNode right, boolean negated) {
        boolean mirrored = left.path("op").asString("").equals("literal");
        JsonNode columnNode = mirrored ? right : left;
        Column column = column(columnNode);
        BiFunction<Range, Key, Match> compare = operator(op, mirrored);
        // A cast to another type would order the values differently from their bounds.
        if (column == null || compare == null || domain(columnNode) != column.domain()) {
            return PredicateCompiler::unknown;
        }
        Key literal = literal(mirrored ? left : right, column.domain());
        if (literal == null) {
            return PredicateCompiler::unknown;
        }
        // A null satisfies no comparison. Under "not", SQL drops it too but the reference server keeps it.
        Match ofNulls = negated ? Match.UNKNOWN : Match.NONE;
        return file -> {
            FileFacts.Values values = file.values(column);
            if (values.nulls() == Match.ALL) {
                return ofNulls;
            }
            Range range = values.range();
            Match plain = range == null ? Match.UNKNOWN : compare.apply(range, literal);
            Match ofValues = negated ? plain.not() : plain;
            return values.nulls() == Match.NONE || ofValues == ofNulls ? ofValues : Match.UNKNOWN;
        };
    }

    private static @Nullable BiFunction<Range, Key, Match> operator(String op, boolean mirrored) {
        BiFunction<Range, Key, Match> less = mirrored ? Range::above : Range::below;
        BiFunction<Range, Key, Match> greater = mirrored ? Range::below : Range::above;
        return switch (op) {
            case "lessThan" -> less;
            case "greaterThan" -> greater;
            case "lessThanOrEqual" -> greater.andThen(Match::not);
            case "greaterThanOrEqual" -> less.andThen(Match::not);
            case "equal" ->
                (range, key) -> range.below(key).or(range.above(key)).not();
            default -> null;
        };
    }

    private static Match unknown(FileFacts file) {
        return Match.UNKNOWN;
    }

    private @Nullable Column column(JsonNode node) {
        List<Column> meant = ColumnNames.meantBy(node.path("name").asString(""), columns, Column::name);
        return node.path("op").asString("").equals("column") && meant.size() == 1 ? meant.get(0) : null;
    }

    private static @Nullable Key literal(JsonNode node, TypeFamily domain) {
        JsonNode value = node.path("value");
        boolean fits = node.path("op").asString("").equals("literal") && domain(node) == domain;
        return fits && value.isValueNode() && !value.isNull() ? domain.parse(value.asString()) : null;
    }

    private static TypeFamily domain(JsonNode node) {
        return TypeFamily.ofValueType(node.path("valueType").asString(""));
    }
}
