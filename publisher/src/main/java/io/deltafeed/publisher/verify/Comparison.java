package io.deltafeed.publisher.verify;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltafeed.publisher.status.Part;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How one topic compares with its table.
 *
 * @param version the published version, or null if nothing could be compared
 * @param compared how many rows or lines the table has there
 * @param notes what limits the verdict, and the remedy
 * @param examples the only part that holds keys and values
 */
public record Comparison(
        Part part,
        String topic,
        Verdict verdict,
        @Nullable Long version,
        long compared,
        @JsonUnwrapped Counts counts,
        List<String> notes,
        List<Example> examples) {

    /** One difference, with the JSON that each side has, if any. */
    public record Example(
            String kind,
            @Nullable String key,
            @Nullable String inTable,
            @Nullable String inTopic) {}

    static Comparison unknown(Part part, String topic, String reason) {
        return new Comparison(part, topic, Verdict.UNKNOWN, null, 0, Counts.NONE, List.of(reason), List.of());
    }

    public Comparison withNotes(UnaryOperator<String> change) {
        return new Comparison(
                part,
                topic,
                verdict,
                version,
                compared,
                counts,
                notes.stream().map(change).toList(),
                examples);
    }
}
