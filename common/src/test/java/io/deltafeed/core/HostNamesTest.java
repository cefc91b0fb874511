package io.deltafeed.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostNamesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"localhost", "LocalHost:8080", "localhost.", "127.0.0.1:80", "127.8.9.10", "[::1]", "[::1]:1"})
    void knowsLoopback(String header) {
        assertThat(HostNames.isLoopback(header)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "example.com", "localhost.example.com", "127.0.0.1.example.com:80", "0.0.0.0", "[::2]:1"})
    void takesNoOtherNameForIt(String header) {
        assertThat(HostNames.isLoopback(header)).isFalse();
    }
}
