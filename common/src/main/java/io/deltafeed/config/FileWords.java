package io.deltafeed.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What stands anywhere in a file, outside its comments. It needs no valid YAML, so no mistake hides a word. */
final class FileWords {
    static final Pattern QUOTED_OR_COMMENT = Pattern.compile("(?<!\\w)('[^'\n]*'|\"[^\"\n]*\")|(?<!\\S)#.*");

    /** What YAML or a typo puts around a value, and all beyond ASCII, which a wrong encoding garbles. */
    private static final Pattern SEPARATOR = Pattern.compile(":-|[\\P{Graph}'\"\\\\,;:=$\\[\\]{}]");

    private final Set<String> words;

    /** The name of an environment variable also stands for its value, and a reference to a file for its content. */
    FileWords(String text, Source source) {
        Stream<String> ofFiles = ReferencedFiles.pathsIn(text).stream()
                .distinct()
                .map(source.files()::get)
                .flatMap(content -> content instanceof ReferencedFiles.Text file
                        ? wordsOf(file.secret().value())
                        : Stream.empty());
        Stream<String> ofText = wordsOf(withoutComments(text))
                .flatMap(
                        word -> Stream.concat(Stream.of(word), wordsOf(requireNonNullElse(source.variable(word), ""))));
        this.words = Stream.concat(ofText, ofFiles)
                .map(word -> word.toLowerCase(Locale.ROOT))
                .collect(toSet());
    }

    static String withoutComments(String text) {
        // UTF-16 has a zero beside each ASCII character.
        return QUOTED_OR_COMMENT.matcher(text.replace("\0", "")).replaceAll("$1");
    }

    boolean has(String value) {
        return wordsOf(value.toLowerCase(Locale.ROOT)).allMatch(words::contains);
    }

    private static Stream<String> wordsOf(String text) {
        return SEPARATOR.splitAsStream(text).filter(word -> !word.isEmpty());
    }
}
