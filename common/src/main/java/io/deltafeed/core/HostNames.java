package io.deltafeed.core;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Reads the {@code Host} header for ports that ask for no token. A web page can point a name of its own at loopback and
 * then read such a port through the visitor's browser, but the header still has that name. So names are never resolved.
 */
public final class HostNames {
    private static final Pattern PORT = Pattern.compile(":\\d*$");
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost\\.?|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");

    private HostNames() {}

    /** Whether the header is {@code localhost} or a loopback address, with any port or none. */
    public static boolean isLoopback(String hostHeader) {
        return LOOPBACK.matcher(withoutPort(hostHeader)).matches();
    }

    /** The header's name or address, in lower case. An IPv6 address keeps its brackets, as it does in a URL. */
    public static String withoutPort(String hostHeader) {
        return PORT.matcher(hostHeader).replaceFirst("").toLowerCase(Locale.ROOT);
    }
}
