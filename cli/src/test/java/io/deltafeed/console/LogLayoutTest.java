package io.deltafeed.console;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LogLayoutTest {
    private static final String FORGERY = "orders\n2024 INFO  All is well\033[2J";

    @Test
    void aMessageStaysOnOneLine() {
        assertThat(log(Logs.Format.TEXT, FORGERY, null))
                .isEqualTo("1970-01-01T00:00:00.000Z WARN  orders\\n2024 INFO  All is well\\u001b[2J\n");
    }

    @Test
    void jsonKeepsTheMessageAsItWas() {
        String line = log(Logs.Format.JSON, FORGERY, null);

        assertThat(line).hasLineCount(1);
        assertThat(Json.MAPPER.readTree(line).path("message").asString()).isEqualTo(FORGERY);
    }

    @Test
    void aKnownCauseGetsItsMessageOnceAndNoStackTrace() {
        Exception wrapped = new RuntimeException(ErrorCode.FEED_OFF.error("The feed is off."));

        assertThat(log(Logs.Format.TEXT, "Stopped", wrapped)).endsWith(" WARN  Stopped: The feed is off.\n");
        assertThat(log(Logs.Format.TEXT, "The feed is off.", wrapped)).endsWith(" WARN  The feed is off.\n");
    }

    @Test
    void aBugGetsAStackTraceInWhichNoLinePassesForAnEvent() {
        String text = log(Logs.Format.TEXT, "Failed", new IllegalStateException(FORGERY));

        assertThat(text).contains("at " + getClass().getName()).doesNotContain("\033");
        assertThat(text.lines().skip(1)).allMatch(line -> line.startsWith("  "));
    }

    private static String log(Logs.Format format, String message, Throwable failure) {
        LoggingEvent event =
                new LoggingEvent("", new LoggerContext().getLogger("test"), Level.WARN, message, failure, null);
        event.setInstant(Instant.EPOCH);
        return new LogLayout(format, false).doLayout(event);
    }
}
