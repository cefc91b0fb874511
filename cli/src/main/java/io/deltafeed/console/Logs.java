package io.deltafeed.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.jul.LevelChangePropagator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * The process's logs, on standard error. Libraries are silent unless asked for: deltafeed reports their failures
 * itself, once, with the table and the remedy.
 */
public final class Logs {
    public enum Format {
        TEXT,
        JSON
    }

    private static final String OWN_LOGGERS = "io.deltafeed";

    private Logs() {}

    public static void start(Format format, boolean verbose) {
        // Otherwise Spring Boot replaces this set-up with its own.
        System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");

        LoggerContext context = context();
        context.reset();
        bridgeJavaLogging(context);
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.addAppender(standardError(context, new LogLayout(format, verbose)));
        root.setLevel(verbose ? Level.INFO : Level.OFF);
        context.getLogger(OWN_LOGGERS).setLevel(verbose ? Level.DEBUG : Level.INFO);

        Thread.setDefaultUncaughtExceptionHandler(
                (thread, failure) -> context.getLogger(Logs.class).error("Thread {} died", thread.getName(), failure));
    }

    /** For a command whose own output says what is going on. Verbose logs stay as they are. */
    public static void warningsOnly() {
        Logger own = context().getLogger(OWN_LOGGERS);
        if (Level.INFO.equals(own.getLevel())) {
            own.setLevel(Level.WARN);
        }
    }

    private static LoggerContext context() {
        return (LoggerContext) LoggerFactory.getILoggerFactory();
    }

    private static void bridgeJavaLogging(LoggerContext context) {
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        LevelChangePropagator levels = new LevelChangePropagator();
        levels.setContext(context);
        levels.start();
        context.addListener(levels);
    }

    private static ConsoleAppender<ILoggingEvent> standardError(LoggerContext context, LogLayout layout) {
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setLayout(layout);
        encoder.setCharset(UTF_8);
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(context);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.start();
        return appender;
    }
}
