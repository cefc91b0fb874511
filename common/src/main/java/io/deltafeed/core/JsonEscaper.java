package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON strings without a generator, which would take half of a line's time. Lines are spelled as
 * {@link Json#MAPPER} does it, in ASCII. Row events keep their UTF-8, and give fewer control characters a letter.
 */
final class JsonEscaper {
    private static final int NOT_PRINTABLE_ASCII = -1;

    /** For each byte, how much longer its escape in a row event is. */
    private static final byte[] GROWTH = new byte[256];

    private static final byte[][] CONTROL_ESCAPES = new byte[' '][];

    static {
        for (char control = 0; control < ' '; control++) {
            CONTROL_ESCAPES[control] = escapeOf(control).getBytes(ISO_8859_1);
            GROWTH[control] = (byte) (CONTROL_ESCAPES[control].length - 1);
        }
        GROWTH['"'] = 1;
        GROWTH['\\'] = 1;
    }

    private JsonEscaper() {}

    /** Whether each byte stands for itself in a line. */
    static boolean isPlainAscii(byte[] text) {
        int i = 0;
        while (i + Long.BYTES <= text.length && Words.isPlain(Words.read(text, i))) {
            i += Long.BYTES;
        }
        while (i < text.length && text[i] >= ' ' && GROWTH[text[i]] == 0) {
            i++;
        }
        return i == text.length;
    }

    /** One byte for each character, or null if it has one beyond Latin-1. Both steps run as plain copies. */
    static byte @Nullable [] latin1(String text) {
        byte[] bytes = text.getBytes(ISO_8859_1);
        return new String(bytes, ISO_8859_1).equals(text) ? bytes : null;
    }

    /** Nearly all text needs no escape but for its quotes, and Jackson gets the rest. */
    static byte[] quoteAscii(String text) {
        byte[] bytes = latin1(text);
        if (bytes != null) {
            byte[] quoted = new byte[2 * bytes.length + 2];
            int end = quote(bytes, true, quoted, 0);
            if (end != NOT_PRINTABLE_ASCII) {
                return Arrays.copyOf(quoted, end);
            }
        }
        return Json.MAPPER.writeValueAsBytes(text);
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
        return quote(utf8, false, target, at);
    }

    private static int quote(byte[] text, boolean printableAsciiOnly, byte[] target, int at) {
        target[at++] = '"';
        for (byte next : text) {
            // A byte beyond ASCII is negative.
            if (next < ' ') {
                if (printableAsciiOnly) {
                    return NOT_PRINTABLE_ASCII;
                } else if (next >= 0) {
                    byte[] escape = CONTROL_ESCAPES[next];
                    System.arraycopy(escape, 0, target, at, escape.length);
                    at += escape.length;
                    continue;
                }
            } else if (next == '"' || next == '\\') {
                target[at++] = '\\';
            }
            target[at++] = next;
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
