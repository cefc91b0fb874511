package io.deltafeed.sql;

import java.util.List;
import java.util.stream.Stream;

/** A SQL condition whose syntax is supported. Its names and types have not met a schema yet. */
public sealed interface Condition {
    /** The columns that it reads, with repeats. */
    Stream<Column> columns();

    record And(List<Condition> parts) implements Condition {
        @Override
        public Stream<Column> columns() {
            return parts.stream().flatMap(Condition::columns);
        }
    }

    record Or(List<Condition> parts) implements Condition {
        @Override
        public Stream<Column> columns() {
            return parts.stream().flatMap(Condition::columns);
        }
    }

    record Not(Condition negated) implements Condition {
        @Override
        public Stream<Column> columns() {
            return negated.columns();
        }
    }

    record Compare(Column column, Operator operator, Operand other) implements Condition {
        @Override
        public Stream<Column> columns() {
            return other instanceof Column second ? Stream.of(column, second) : Stream.of(column);
        }
    }

    record In(Column column, List<Literal> values) implements Condition {
        @Override
        public Stream<Column> columns() {
            return Stream.of(column);
        }
    }

    /** The regular expression is for the whole of a text. */
    record Like(Column column, String regex) implements Condition {
        @Override
        public Stream<Column> columns() {
            return Stream.of(column);
        }
    }

    record IsNull(Column column) implements Condition {
        @Override
        public Stream<Column> columns() {
            return Stream.of(column);
        }
    }

    sealed interface Operand {}

    /** A column's name, and then those of fields inside it. */
    record Column(List<String> path) implements Operand {
        @Override
        public String toString() {
            return String.join(".", path);
        }
    }

    record Literal(Kind kind, String text) implements Operand {
        public enum Kind {
            NULL,
            BOOLEAN,
            NUMBER,
            STRING,
            /** A string after {@code DATE} or {@code TIMESTAMP}. */
            TIME
        }
    }

    enum Operator {
        EQUAL,
        LESS,
        GREATER;

        /** Takes the order as a comparator gives it. */
        public boolean holdsFor(int order) {
            return switch (this) {
                case EQUAL -> order == 0;
                case LESS -> order < 0;
                case GREATER -> order > 0;
            };
        }

        Operator mirrored() {
            return switch (this) {
                case EQUAL -> EQUAL;
                case LESS -> GREATER;
                case GREATER -> LESS;
            };
        }
    }
}
