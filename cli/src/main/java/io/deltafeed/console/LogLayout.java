package io.deltafeed.console;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One line for each event. A stack trace follows only for a failure without a known cause, or when verbose. */
final class LogLayout extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Logs.Format format;
    private final boolean verbose;

    LogLayout(Logs.Format format, boolean verbose) {
        this.format = format;
        this.verbose = verbose;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
        String message = String.valueOf(event.getFormattedMessage());
        String stackTrace = null;
        DeltafeedException known = null;
        if (event.getThrowableProxy() instanceof ThrowableProxy failure) {
            known = DeltafeedException.within(failure.getThrowable());
            if (known == null || verbose) {
                stackTrace = ThrowableProxyUtil.asString(failure);
            } else if (!message.contains(known.getMessage())) {
                message += ": " + known.getMessage();
            }
        }
        return switch (format) {
            case TEXT -> text(event, message, stackTrace) + "\n";
            case JSON -> json(event, message, known, stackTrace) + "\n";
        };
    }

    private String text(ILoggingEvent event, String message, @Nullable String stackTrace) {
        String source = verbose ? "[" + event.getThreadName() + "] " + event.getLoggerName() + ": " : "";
        String line = String.format(
                Locale.ROOT,
                "%s %-5s %s",
                TIME.format(event.getInstant()),
                event.getLevel(),
                Printable.line(source + message));
        return stackTrace == null ? line : line + "\n  " + Printable.indented(stackTrace);
    }

    private static String json(
            ILoggingEvent event, String message, @Nullable DeltafeedException known, @Nullable String stackTrace) {
        ObjectNode line = Json.MAPPER
                .createObjectNode()
                .put("time", TIME.format(event.getInstant()))
                .put("level", event.getLevel().toString())
                .put("logger", event.getLoggerName())
                .put("message", message);
        if (known != null) {
            line.put("code", known.code().name());
        }
        if (stackTrace != null) {
            line.put("stackTrace", stackTrace);
        }
        return Json.MAPPER.writeValueAsString(line);
    }
}
