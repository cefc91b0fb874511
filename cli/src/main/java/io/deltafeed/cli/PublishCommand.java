package io.deltafeed.cli;

import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.console.ProgressBar;
import io.deltafeed.console.Terminal;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.CatchUp.Progress;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.OfferedCommands;
import io.deltafeed.publisher.status.Problem;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "publish",
        description = {
            "Publish the tables' changes to Kafka, exactly once.",
            "It sends the lines and the rows of every table that has 'publish'. Start several publishers to share the tables, and to take over when one fails."
        },
        footer = {"  deltafeed publish", "  deltafeed publish --config lake.yaml --once"})
final class PublishCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(PublishCommand.class);
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(100);

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Option(
            names = "--once",
            description =
                    "End when every table has reached the version that it has now. Paused tables are left out. Exit with 1 if one stopped on an error.")
    private boolean once;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "For status and metrics; 0 for none. Default: publisher.port, and none with --once.")
    private @Nullable Integer port;

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() {
        if (port != null && (port < 0 || port > 65535)) {
            throw new ParameterException(command.commandLine(), "--port must be from 0 to 65535");
        }
        return config.use(this::publish);
    }

    private int publish(Config loaded, OfferedCommands commands) {
        StopSignal stop = StopSignal.listen();
        try (Publisher publisher = Publisher.start(
                loaded,
                Objects.requireNonNullElse(port, once ? 0 : loaded.publisher().port()),
                commands)) {
            if (once) {
                AtomicBoolean isReloaded = new AtomicBoolean();
                Consumer<Config> reload = changed -> {
                    publisher.reload(changed);
                    isReloaded.set(true);
                };
                try (ConfigReloader unused = config.watch(loaded, reload, publisher::showRejection)) {
                    return catchUp(publisher, isReloaded, stop);
                }
            }
            try (ConfigReloader unused = config.watch(loaded, publisher::reload, publisher::showRejection)) {
                stop.awaitOr(publisher.fatalFailure());
            }
            return ExitCode.OK;
        }
    }

    /** A reload sets new goals, since it may have added or removed tables. */
    private int catchUp(Publisher publisher, AtomicBoolean isReloaded, StopSignal stop) {
        CatchUp catchUp = publisher.catchUp();
        PrintWriter terminal = Terminal.console() == null
                ? new PrintWriter(Writer.nullWriter())
                : command.commandLine().getErr();
        Progress progress = catchUp.poll();
        try (ProgressBar bar = new ProgressBar(terminal)) {
            while (!progress.isFinished() && !stop.await(PROGRESS_INTERVAL)) {
                catchUp = isReloaded.getAndSet(false) ? publisher.catchUp() : catchUp;
                progress = catchUp.poll();
                show(progress, bar);
            }
        }
        progress.paused().forEach(table -> LOG.warn("{} is paused, and was left out", table));
        for (FeedStatus failed : progress.failed()) {
            Problem problem = Objects.requireNonNull(failed.problem());
            // The owner has logged a stop of its own in full.
            boolean logged = failed.records() != null && !problem.passing();
            LOG.error("{} did not catch up: {}", failed.id(), logged ? problem.code() : problem.message());
        }
        if (!progress.isFinished()) {
            LOG.warn("Interrupted before every table had caught up");
        } else if (progress.failed().isEmpty()) {
            LOG.info(
                    progress.paused().isEmpty()
                            ? "Every table has caught up"
                            : "Every table that is not paused has caught up");
            return ExitCode.OK;
        }
        return ExitCode.SOFTWARE;
    }

    /** A count of versions would stand still during a snapshot or a large version. */
    private static void show(Progress progress, ProgressBar bar) {
        FeedStatus feed = progress.leastDone();
        if (feed != null && feed.progress() != null) {
            bar.show(feed.progress().done(), feed.progress().describe() + ": " + feed.id());
        } else {
            bar.show(
                    (double) progress.versionsDone() / Math.max(1, progress.versionsInAll()),
                    String.format(
                            Locale.ROOT, "%,d of %,d versions", progress.versionsDone(), progress.versionsInAll()));
        }
    }
}
