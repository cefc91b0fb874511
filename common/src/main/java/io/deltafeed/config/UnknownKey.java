package io.deltafeed.config;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Works out what was meant by a key that its level does not have. */
final class UnknownKey {
    private static final int PLACES_SHOWN = 3;
    private static final int SHORTEST_TELLING_PART = 4;

    private UnknownKey() {}

    /** Goes on from the key's name in an error. */
    static String complaint(String key, Keys here) {
        String nearest = Collections.min(
                here.names(),
                Comparator.comparing((String known) -> !isTypo(key, known))
                        .thenComparing(known -> !overlap(key, known))
                        .thenComparingInt(known -> distance(key, known)));
        String suggestion = "Did you mean '" + nearest + "'?";
        List<Keys> levels = Stream.of(Keys.values())
                .filter(level -> level.names().contains(key))
                .toList();
        if (levels.isEmpty()) {
            return "is not a known key. "
                    + (isTypo(key, nearest) || overlap(key, nearest)
                            ? suggestion
                            : "The nearest is '" + nearest + "'. The keys here are " + String.join(", ", here.names()));
        }
        boolean isForAnotherCloud = here.isOfStorage() && levels.stream().anyMatch(Keys::isOfStorage);
        return "is not known here. It belongs "
                + levels.stream().limit(PLACES_SHOWN).map(Keys::place).collect(joining(", or "))
                + (isForAnotherCloud ? "" : ". Check its indentation")
                + (distance(key, nearest) == 1 || overlap(key, nearest) ? ". Or did you mean '" + nearest + "'?" : "");
    }

    /** Whether it is so close to a key of some level that it can be no secret. */
    static boolean resemblesAny(String key) {
        return Stream.of(Keys.values()).flatMap(level -> level.names().stream()).anyMatch(known -> isTypo(key, known));
    }

    private static boolean isTypo(String typed, String known) {
        return distance(typed, known) <= Math.max(2, known.length() / 3);
    }

    /** Whether one holds the other, as with "history" and "historyShared", or "topicName" and "topic". */
    private static boolean overlap(String typed, String known) {
        String a = typed.toLowerCase(Locale.ROOT);
        String b = known.toLowerCase(Locale.ROOT);
        return Math.min(a.length(), b.length()) >= SHORTEST_TELLING_PART && (a.contains(b) || b.contains(a));
    }

    private static int distance(String typed, String known) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(typed.toLowerCase(Locale.ROOT), known.toLowerCase(Locale.ROOT));
    }
}
