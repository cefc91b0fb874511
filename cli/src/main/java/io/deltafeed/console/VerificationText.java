package io.deltafeed.console;

import io.deltafeed.publisher.verify.Comparison;
import io.deltafeed.publisher.verify.Counts;
import io.deltafeed.publisher.verify.Verdict;
import io.deltafeed.publisher.verify.Verification;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Optional;

/** A verification as people read it. */
public final class VerificationText {
    private VerificationText() {}

    public static void print(Verification verification, PrintWriter out) {
        for (Comparison topic : verification.topics()) {
            out.println(Printable.line(verification.table() + " " + topic.part() + ": " + summaryOf(topic)));
            for (Comparison.Example example : topic.examples()) {
                out.println(Printable.line("  " + example.kind() + (example.key() == null ? "" : " " + example.key())));
                Optional.ofNullable(example.inTable())
                        .ifPresent(row -> out.println("    table: " + Printable.line(row)));
                Optional.ofNullable(example.inTopic())
                        .ifPresent(row -> out.println("    topic: " + Printable.line(row)));
            }
            topic.notes().forEach(note -> out.println("  " + Printable.line(note)));
        }
    }

    private static String summaryOf(Comparison topic) {
        String verdict = topic.verdict() == Verdict.UNKNOWN
                ? "cannot tell"
                : topic.verdict().toString();
        if (topic.version() == null) {
            return verdict;
        }
        Counts counts = topic.counts();
        return verdict + " at version " + topic.version()
                + String.format(Locale.ROOT, ", %,d compared", topic.compared())
                + ifAny(counts.missing(), "missing") + ifAny(counts.different(), "different")
                + ifAny(counts.extra(), "extra")
                + ifAny(counts.duplicates(), "duplicates") + ifAny(counts.rejected(), "rejected");
    }

    private static String ifAny(long count, String what) {
        return count == 0 ? "" : String.format(Locale.ROOT, ", %,d %s", count, what);
    }
}
