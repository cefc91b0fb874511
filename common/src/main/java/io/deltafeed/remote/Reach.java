package io.deltafeed.remote;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Locale;

/** How far inside the operator's own network an address lies, from the outside in. */
public enum Reach {
    PUBLIC,
    PRIVATE,
    LOOPBACK,
    /** Also the other addresses at which a cloud hands out a machine's credentials. */
    LINK_LOCAL;

    private static final HostList LINK_LOCAL_RANGES = new HostList(
            "169.254.0.0/16, fe80::/10, fd00:ec2::/32, fd20:ce::254, 168.63.129.16, 100.100.100.200, 192.0.0.192");
    private static final HostList LOOPBACK_RANGES = new HostList("127.0.0.0/8, 0.0.0.0/8, ::/96");
    private static final HostList PRIVATE_RANGES = new HostList(
            "10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10,"
                    + " 192.0.0.0/24, 198.18.0.0/15, 224.0.0.0/3, fc00::/7, fec0::/10, ff00::/8, 2002::/16, 64:ff9b:1::/48");

    /** A gateway passes these on to the IPv4 address in their last four bytes. */
    private static final HostList NAT64 = new HostList("64:ff9b::/96");

    public static Reach of(InetAddress address) {
        byte[] bytes = address.getAddress();
        String text = textOf(bytes);
        if (NAT64.contains(text, 0)) {
            text = textOf(Arrays.copyOfRange(bytes, 12, 16));
        }
        return LINK_LOCAL_RANGES.contains(text, 0)
                ? LINK_LOCAL
                : LOOPBACK_RANGES.contains(text, 0) ? LOOPBACK : PRIVATE_RANGES.contains(text, 0) ? PRIVATE : PUBLIC;
    }

    /** Whether a server here may send deltafeed there. It may not send it further in than it is itself. */
    public boolean mayPointAt(Reach target) {
        return target.compareTo(this) <= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** This drops an IPv6 scope, and turns a mapped IPv4 address into a plain one. */
    private static String textOf(byte[] address) {
        try {
            return InetAddress.getByAddress(address).getHostAddress();
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
