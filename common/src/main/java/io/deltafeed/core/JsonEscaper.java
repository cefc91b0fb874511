package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.HexFormat;

/**
 * Writes JSON strings without a generator, which would take half of a line's time. Lines are spelled as
 * {@link Json#MAPPER} does it, in ASCII. Row events keep their UTF-8, and give fewer control characters a letter.
 */
final class JsonEscaper {
    private static final int NOT_PRINTABLE_ASCII = -1;

    /** For each byte, how much longer its escape in a row event is. */
    private static final byte[] GROWTH = new byte[256];

    /** Which Latin-1 characters stand for themselves in a line. */
    private static final boolean[] PLAIN_IN_LINES = new boolean[256];

    private static final byte[][] CONTROL_ESCAPES = new byte[' '][];

    static {
        for (char control = 0; control < ' '; control++) {
            CONTROL_ESCAPES[control] = escapeOf(control).getBytes(ISO_8859_1);
            GROWTH[control] = (byte) (CONTROL_ESCAPES[control].length - 1);
        }
        GROWTH['"'] = 1;
        GROWTH['\\'] = 1;
        for (char printable = ' '; printable <= '~'; printable++) {
            PLAIN_IN_LINES[printable] = GROWTH[printable] == 0;
        }
    }

    private JsonEscaper() {}

    static boolean isPlainAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next >= PLAIN_IN_LINES.length || !PLAIN_IN_LINES[next]) {
                return false;
            }
        }
        return true;
    }

    /** Nearly all text needs no escape but for its quotes, and Jackson gets the rest. */
    static byte[] quoteAscii(String text) {
        byte[] quoted = new byte[2 * text.length() + 2];
        int end = quote(text, true, quoted, 0);
        return end == NOT_PRINTABLE_ASCII ? Json.MAPPER.writeValueAsBytes(text) : Arrays.copyOf(quoted, end);
    }

    /** How many bytes the escapes add to UTF-8 text. */
    static int growthOf(byte[] utf8) {
        long growth = 0;
        for (byte next : utf8) {
            growth += GROWTH[next & 0xFF];
        }
        return Math.toIntExact(growth);
    }

    /** The target needs room for the text, its {@link #growthOf growth} and two quotes. Returns where they end. */
    static int quoteUtf8(byte[] utf8, byte[] target, int at) {
        // Latin-1 makes one character of each byte, so that the bytes beyond ASCII pass as they are.
        return quote(new String(utf8, ISO_8859_1), false, target, at);
    }

    private static int quote(String text, boolean printableAsciiOnly, byte[] target, int at) {
        target[at++] = '"';
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next < ' ' || next > '~') {
                if (printableAsciiOnly) {
                    return NOT_PRINTABLE_ASCII;
                } else if (next < ' ') {
                    byte[] escape = CONTROL_ESCAPES[next];
                    System.arraycopy(escape, 0, target, at, escape.length);
                    at += escape.length;
                    continue;
                }
            } else if (next == '"' || next == '\\') {
                target[at++] = '\\';
            }
            target[at++] = (byte) next;
        }
        target[at++] = '"';
        return at;
    }

    private static String escapeOf(char control) {
        return switch (control) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits(control);
        };
    }
}
