package io.deltafeed.config;

import static java.util.stream.Collectors.toSet;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What stands anywhere in a file, outside its comments. It needs no valid YAML, so no mistake hides a word. */
final class FileWords {
    static final Pattern QUOTED_OR_COMMENT = Pattern.compile("(?<!\\w)('[^'\n]*'|\"[^\"\n]*\")|(?<!\\S)#.*");

    /** What YAML or a typo puts around a value, and all beyond ASCII, which a wrong encoding garbles. */
    private static final Pattern SEPARATOR = Pattern.compile(":-|[\\P{Graph}'\"\\\\,;:=$\\[\\]{}]");

    private final Set<String> words;

    /** The name of an environment variable also stands for its value. */
    FileWords(String text, Map<String, String> environment) {
        // UTF-16 has a zero beside each ASCII character.
        String uncommented = QUOTED_OR_COMMENT.matcher(text.replace("\0", "")).replaceAll("$1");
        this.words = wordsOf(uncommented)
                .flatMap(word -> Stream.concat(Stream.of(word), wordsOf(environment.getOrDefault(word, ""))))
                .map(word -> word.toLowerCase(Locale.ROOT))
                .collect(toSet());
    }

    boolean has(String value) {
        return wordsOf(value.toLowerCase(Locale.ROOT)).allMatch(words::contains);
    }

    private static Stream<String> wordsOf(String text) {
        return SEPARATOR.splitAsStream(text).filter(word -> !word.isEmpty());
    }
}
