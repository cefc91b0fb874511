package io.deltafeed.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

/** Keeps a name or a token text, when it becomes a part of a URL. */
public final class UrlText {
    private UrlText() {}

    /** For a segment of a path, or a value in a query. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
