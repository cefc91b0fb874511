package io.deltafeed.remote;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;

/** Looks a host up. Tests supply their own, so that a server on loopback can pass for one anywhere. */
@FunctionalInterface
public interface Resolver {
    Resolver SYSTEM = host -> Stream.of(InetAddress.getAllByName(host))
            .map(address -> new Address(address, Reach.of(address)))
            .toList();

    record Address(InetAddress address, Reach reach) {}

    /** Gives at least one address. */
    List<Address> resolve(String host) throws UnknownHostException;
}
