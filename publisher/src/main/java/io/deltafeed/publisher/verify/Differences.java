package io.deltafeed.publisher.verify;

import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.Target;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one reading of a topic has found. */
final class Differences {
    private static final int SAMPLE_SIZE = 1000;

    enum Kind {
        MISSING,
        DIFFERENT,
        EXTRA,
        DUPLICATE,
        REJECTED
    }

    private final long version;
    private final int maxExamples;
    private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
    private final List<String> notes = new ArrayList<>();
    private final List<Comparison.Example> examples = new ArrayList<>();

    /** The lowest hashes of the keys that differ. Two readings that find the same keys keep the same of them. */
    private final NavigableSet<Integer> sample = new TreeSet<>();

    private long compared;
    private Verdict verdict = Verdict.EQUAL;
    private boolean needsConfirming;

    Differences(long version, int maxExamples) {
        this.version = version;
        this.maxExamples = maxExamples;
    }

    void countCompared(long count) {
        compared += count;
    }

    /** The key is spelled out only for an example. */
    void add(
            Kind kind, long count, Supplier<@Nullable String> key, @Nullable String inTable, @Nullable String inTopic) {
        if (count == 0) {
            return;
        }
        counts.merge(kind, count, Long::sum);
        // Rejects are known already, and must not crowd out the differences.
        if (kind != Kind.REJECTED && examples.size() < maxExamples) {
            examples.add(new Comparison.Example(Target.spell(kind), key.get(), inTable, inTopic));
        }
    }

    /** Counts some rows of that kind as rejected instead. */
    void excuse(Kind kind, long count) {
        counts.merge(kind, -count, Long::sum);
        counts.merge(Kind.REJECTED, count, Long::sum);
    }

    long count(Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    /** Whether the topic has other records than it should. */
    boolean isWrong() {
        return count(Kind.MISSING) + count(Kind.DIFFERENT) + count(Kind.EXTRA) > 0;
    }

    void note(String note) {
        notes.add(note);
    }

    /** The worst verdict stays. */
    void conclude(Verdict further, String note) {
        verdict = further.compareTo(verdict) > 0 ? further : verdict;
        note(note);
    }

    void sample(ByteBuffer differingKey) {
        sample.add(differingKey.hashCode());
        if (sample.size() > SAMPLE_SIZE) {
            sample.pollLast();
        }
    }

    /** Says that compaction during this reading may have made up its differences. */
    void needConfirming() {
        needsConfirming = true;
    }

    /** What compaction has removed is gone for good, so it cannot mislead two readings about one key. */
    boolean isCertainAfter(@Nullable Differences earlier) {
        return !needsConfirming || (earlier != null && !Collections.disjoint(sample, earlier.sample));
    }

    Comparison toComparison(Part part, String topic) {
        return new Comparison(
                part,
                topic,
                verdict,
                version,
                compared,
                new Counts(
                        count(Kind.MISSING),
                        count(Kind.DIFFERENT),
                        count(Kind.EXTRA),
                        count(Kind.DUPLICATE),
                        count(Kind.REJECTED)),
                List.copyOf(notes),
                List.copyOf(examples));
    }
}
