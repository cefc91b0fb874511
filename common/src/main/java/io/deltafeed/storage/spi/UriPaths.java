package io.deltafeed.storage.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Json;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The text of paths. {@link java.net.URI} will not do: it refuses the spaces that some writers leave unescaped, and
 * is too slow for something that runs for every file of a response.
 */
public final class UriPaths {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    /** A table, since comparisons are mispredicted all through the random names of files. */
    private static final boolean[] PLAIN = new boolean[128];

    static {
        for (int c = 0; c < PLAIN.length; c++) {
            PLAIN[c] = Character.isLetterOrDigit(c) || "-._~/".indexOf(c) >= 0;
        }
    }

    private UriPaths() {}

    /** What the paths of all that a folder contains start with. */
    public static String prefixOf(String folderPath) {
        return folderPath.isEmpty() ? "" : folderPath + "/";
    }

    /** Undoes percent-escapes, once. A plus stays a plus, and a percent sign that starts no escape stays too. */
    public static String decode(String text) {
        if (text.indexOf('%') < 0) {
            return text;
        }
        byte[] bytes = text.getBytes(UTF_8);
        ByteArrayOutputStream decoded = new ByteArrayOutputStream(bytes.length);
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == '%'
                    && i + 2 < bytes.length
                    && HexFormat.isHexDigit(bytes[i + 1] & 0xff)
                    && HexFormat.isHexDigit(bytes[i + 2] & 0xff)) {
                decoded.write(HexFormat.fromHexDigit(bytes[i + 1]) << 4 | HexFormat.fromHexDigit(bytes[i + 2]));
                i += 2;
            } else {
                decoded.write(bytes[i]);
            }
        }
        return decoded.toString(UTF_8);
    }

    /** Escapes all but slashes and RFC 3986's unreserved characters, which is the form that the clouds sign. */
    public static String encode(String path) {
        int plain = 0;
        while (plain < path.length() && isPlain(path.charAt(plain))) {
            plain++;
        }
        if (plain == path.length()) {
            return path;
        }
        StringBuilder encoded = new StringBuilder(path.length() + 16).append(path, 0, plain);
        for (byte b : path.substring(plain).getBytes(UTF_8)) {
            if (isPlain(b)) {
                encoded.append((char) b);
            } else {
                HEX.toHexDigits(encoded.append('%'), b);
            }
        }
        return encoded.toString();
    }

    public static String encodeQueryValue(String value) {
        return encode(value).replace("/", "%2F");
    }

    private static boolean isPlain(int c) {
        return c >= 0 && c < PLAIN.length && PLAIN[c];
    }

    /** Whether no segment is empty, {@code .} or {@code ..}. */
    public static boolean isCanonical(String path) {
        for (int start = 0; !path.isEmpty(); ) {
            int slash = path.indexOf('/', start);
            int length = (slash < 0 ? path.length() : slash) - start;
            if (length <= 2 && path.regionMatches(start, "..", 0, length)) {
                return false;
            }
            if (slash < 0) {
                break;
            }
            start = slash + 1;
        }
        return true;
    }

    /** The canonical form, or null if the path climbs above its start. */
    public static @Nullable String normalize(String path) {
        if (isCanonical(path)) {
            return path;
        }
        Deque<String> segments = new ArrayDeque<>();
        for (String segment : path.split("/", -1)) {
            if (segment.equals("..")) {
                if (segments.pollLast() == null) {
                    return null;
                }
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                segments.addLast(segment);
            }
        }
        return String.join("/", segments);
    }

    /** For a message: a path comes from whoever writes the table, and must not start a log line of its own. */
    public static String quote(Object path) {
        return Json.MAPPER.writeValueAsString(path.toString());
    }
}
