package io.deltafeed.server.hints;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.Metadata;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a client said of the rows that it will read.
 *
 * @param predicate a {@code jsonPredicateHints} tree
 * @param limit how many of the rows that match are enough
 */
public record Hints(@Nullable String predicate, @Nullable Long limit) {
    public static final Hints NONE = new Hints(null, null);

    /** Judges one snapshot's files, in order, after earlier pages gave {@code rowsSoFar} rows. */
    public Selection select(Metadata metadata, long rowsSoFar) {
        Function<FileFacts, Match> test =
                predicate == null ? file -> Match.ALL : new PredicateCompiler(metadata).compile(predicate);
        return new Selection(test, limit, rowsSoFar);
    }

    public static final class Selection {
        private final Function<FileFacts, Match> test;
        private final @Nullable Long limit;
        private long rows;

        private Selection(Function<FileFacts, Match> test, @Nullable Long limit, long rows) {
            this.test = test;
            this.limit = limit;
            this.rows = rows;
        }

        /** Whether the client may need this file. Only rows that surely match count towards the limit. */
        public boolean keep(AddFile file) {
            FileFacts facts = new FileFacts(file);
            Match match = test.apply(facts);
            if (match == Match.ALL && limit != null) {
                rows += facts.liveRowsAtLeast();
            }
            return match != Match.NONE;
        }

        public boolean hasEnough() {
            return limit != null && rows >= limit;
        }

        public long rows() {
            return rows;
        }
    }
}
