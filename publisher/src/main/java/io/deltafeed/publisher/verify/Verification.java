package io.deltafeed.publisher.verify;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltafeed.publisher.status.Part;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a table's topics compare with the table.
 *
 * @param version that of the rows, or of the lines if no rows were compared
 * @param rows how many the table has at that version; null if no rows were compared
 * @param counts of all topics together
 */
public record Verification(
        String table,
        Verdict verdict,
        @Nullable Long version,
        @Nullable Long rows,
        @JsonUnwrapped Counts counts,
        List<Comparison> topics) {

    /** Takes at least one comparison. */
    public static Verification of(String table, List<Comparison> topics) {
        Optional<Comparison> leading =
                topics.stream().filter(topic -> topic.version() != null).max(Comparator.comparing(Comparison::part));
        return new Verification(
                table,
                Collections.max(topics.stream().map(Comparison::verdict).toList()),
                leading.map(Comparison::version).orElse(null),
                leading.filter(topic -> topic.part() == Part.ROWS)
                        .map(Comparison::compared)
                        .orElse(null),
                topics.stream().map(Comparison::counts).reduce(Counts.NONE, Counts::plus),
                topics);
    }
}
