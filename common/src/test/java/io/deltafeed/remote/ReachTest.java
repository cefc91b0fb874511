package io.deltafeed.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only literals are parsed here. Nothing is looked up or connected to. */
class ReachTest {
    @ParameterizedTest
    @CsvSource({
        "203.0.113.7, PUBLIC",
        "172.32.0.1, PUBLIC",
        "2001:db8::1, PUBLIC",
        "64:ff9b::cb00:7107, PUBLIC",
        "10.1.2.3, PRIVATE",
        "172.31.255.255, PRIVATE",
        "192.168.0.1, PRIVATE",
        "100.64.0.1, PRIVATE",
        "fd12::1, PRIVATE",
        "::ffff:10.0.0.1, PRIVATE",
        "64:ff9b::a00:1, PRIVATE",
        "2002:a00:1::, PRIVATE",
        "255.255.255.255, PRIVATE",
        "127.9.9.9, LOOPBACK",
        "0.0.0.0, LOOPBACK",
        "::1, LOOPBACK",
        "::, LOOPBACK",
        "2130706433, LOOPBACK",
        "169.254.1.1, LINK_LOCAL",
        "fe80::1%1, LINK_LOCAL",
        "::ffff:169.254.1.1, LINK_LOCAL",
        "64:ff9b::a9fe:101, LINK_LOCAL",
        "fd00:ec2::1, LINK_LOCAL"
    })
    void anAddressHasItsReachHoweverItIsSpelled(String literal, Reach reach) throws UnknownHostException {
        assertThat(Reach.of(InetAddress.getAllByName(literal)[0])).isEqualTo(reach);
    }
}
