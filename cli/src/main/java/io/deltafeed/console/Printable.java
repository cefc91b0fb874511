package io.deltafeed.console;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text from tables, requests and files, made unable to forge a line or to steer a terminal. */
public final class Printable {
    /** Control characters, line separators and the characters that change the direction of writing. */
    private static final Pattern STEERING =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");

    private Printable() {}

    public static String line(String text) {
        // The pattern is slow for the cells of a large lake's status, nearly all of which are plain.
        if (text.chars().allMatch(character -> character >= ' ' && character <= '~')) {
            return text;
        }
        return STEERING.matcher(text)
                .replaceAll(
                        found -> Matcher.quoteReplacement(escape(found.group().charAt(0))));
    }

    /** Keeps the text's lines, with all but the first indented, so that none passes for a message of its own. */
    public static String indented(String text) {
        return text.replace("\t", "  ").lines().map(Printable::line).collect(joining("\n  "));
    }

    private static String escape(char character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> String.format(Locale.ROOT, "\\u%04x", (int) character);
        };
    }
}
