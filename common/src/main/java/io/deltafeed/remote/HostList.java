package io.deltafeed.remote;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Hosts as {@code NO_PROXY} lists them. No name is ever looked up, and an entry of another form matches nothing. */
public final class HostList {
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern IP_V4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern RANGE = Pattern.compile("(.+)/(\\d{1,3})");
    private static final Pattern WITH_PORT = Pattern.compile("([^:]+|\\[.+]):(\\d{1,5})");

    private final List<BiPredicate<String, Integer>> entries;

    public HostList(String text) {
        this.entries = Stream.of(text.toLowerCase(Locale.ROOT).split("[,\\s]+"))
                .map(entry -> entry.replaceFirst("^https?://", "").replaceFirst("/$", ""))
                .filter(entry -> !entry.isEmpty())
                .map(HostList::parse)
                .toList();
    }

    /** Takes a host as a URL has it, or an address as the JDK spells it. */
    public boolean contains(String host, int port) {
        String name = withoutLastDot(host.toLowerCase(Locale.ROOT));
        return entries.stream().anyMatch(entry -> entry.test(name, port));
    }

    private static BiPredicate<String, Integer> parse(String entry) {
        Matcher withPort = WITH_PORT.matcher(entry);
        Matcher range = RANGE.matcher(entry);
        if (withPort.matches()) {
            int only = Integer.parseInt(withPort.group(2));
            return parse(withPort.group(1)).and((host, port) -> port == only);
        } else if (range.matches()) {
            return within(addressOf(range.group(1)), Integer.parseInt(range.group(2)));
        } else if (addressOf(entry).isPresent()) {
            return within(addressOf(entry), Integer.MAX_VALUE);
        } else if (entry.endsWith("*")) {
            String start = entry.substring(0, entry.length() - 1);
            return (host, port) -> host.startsWith(start);
        }
        String domain = withoutLastDot(entry.replaceFirst("^\\*?\\.", ""));
        String ending = "." + domain;
        return (host, port) -> host.equals(domain) || host.endsWith(ending);
    }

    private static BiPredicate<String, Integer> within(Optional<byte[]> network, int prefixBits) {
        return (host, port) -> network.flatMap(first -> addressOf(host)
                        .filter(address -> address.length == first.length
                                && prefixOf(address, prefixBits).equals(prefixOf(first, prefixBits))))
                .isPresent();
    }

    private static BigInteger prefixOf(byte[] address, int bits) {
        return new BigInteger(1, address).shiftRight(Math.max(0, address.length * Byte.SIZE - bits));
    }

    /** Empty for a name. The JDK would look up whatever is neither four numbers nor in brackets. */
    private static Optional<byte[]> addressOf(String text) {
        boolean isV6 = text.contains(":");
        if (!isV6 && !IP_V4.matcher(text).matches()) {
            return Optional.empty();
        }
        try {
            return Optional.of(InetAddress.getByName(isV6 && !text.startsWith("[") ? "[" + text + "]" : text)
                    .getAddress());
        } catch (UnknownHostException malformed) {
            return Optional.empty();
        }
    }

    private static String withoutLastDot(String name) {
        return name.endsWith(".") ? name.substring(0, name.length() - 1) : name;
    }
}
