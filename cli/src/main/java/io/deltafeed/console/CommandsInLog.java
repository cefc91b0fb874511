package io.deltafeed.console;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.deltafeed.publisher.status.OfferedCommands;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.slf4j.helpers.FormattingTuple;
import org.slf4j.helpers.MessageFormatter;

/** Completes the commands that warnings and errors offer, wherever they are logged, until it is closed. */
public final class CommandsInLog extends TurboFilter implements AutoCloseable {
    private final LoggerContext logs = (LoggerContext) LoggerFactory.getILoggerFactory();
    private final OfferedCommands commands;

    private CommandsInLog(OfferedCommands commands) {
        this.commands = commands;
    }

    public static CommandsInLog completeWith(OfferedCommands commands) {
        CommandsInLog filter = new CommandsInLog(commands);
        filter.logs.addTurboFilter(filter);
        return filter;
    }

    /** A filter cannot change a message, so it logs the completed one and drops the original. */
    @Override
    public FilterReply decide(
            @Nullable Marker marker,
            Logger logger,
            Level level,
            @Nullable String format,
            Object @Nullable [] arguments,
            @Nullable Throwable failure) {
        if (format == null
                || !level.isGreaterOrEqual(Level.WARN)
                || !level.isGreaterOrEqual(logger.getEffectiveLevel())) {
            return FilterReply.NEUTRAL;
        }
        FormattingTuple original = MessageFormatter.arrayFormat(format, arguments);
        String completed = commands.complete(original.getMessage());
        if (completed.equals(original.getMessage())) {
            return FilterReply.NEUTRAL;
        }
        Throwable cause = failure != null ? failure : original.getThrowable();
        logger.callAppenders(new LoggingEvent(Logger.FQCN, logger, level, completed, cause, null));
        return FilterReply.DENY;
    }

    @Override
    public void close() {
        logs.getTurboFilterList().remove(this);
    }
}
