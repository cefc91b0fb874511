package io.deltafeed.publisher.status;

import io.deltafeed.config.Config;
import io.deltafeed.core.DeltafeedException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Completes the commands in a message, so that they work as they are pasted. Messages are made and stored without the
 * file's path, and completed where they are shown, since each machine may keep its file elsewhere.
 */
public final class OfferedCommands {
    private static final String ANY_TABLE = "(?:\\w(?:[\\w.-]*[\\w-])?|'[^']*+'(?:\\\\''[^']*+')*+)";
    private static final String KAFKA_TOOL = "kafka-(?:configs|acls)\\.sh(?: --[a-z-]+(?: (?!--)[\\w.:=-]*\\w)?)+";
    private static final String MENTION = "(?<=')deltafeed (?:check|status)(?=')";
    private static final String ANY_BROKER = "--bootstrap-server BROKER";
    private static final Pattern NEEDS_CONFIG = Pattern.compile(move(ANY_TABLE) + "(?! --config )|" + MENTION);

    private final String configOption;
    private final String brokerOption;

    /** @param file null for a configuration that is in no file */
    public OfferedCommands(Config config, @Nullable Path file) {
        String servers =
                config.kafka().values().getOrDefault("bootstrap.servers", "").replaceAll("\\s", "");
        this.configOption = file == null
                ? ""
                : " --config " + shellWord(file.toAbsolutePath().normalize().toString());
        this.brokerOption = servers.isEmpty() ? ANY_BROKER : "--bootstrap-server " + shellWord(servers);
    }

    /** A command that is complete already stays as it is. */
    public String complete(String message) {
        return NEEDS_CONFIG
                .matcher(message.replace(ANY_BROKER, brokerOption))
                .replaceAll(command -> Matcher.quoteReplacement(command.group() + configOption));
    }

    /** Any command of deltafeed, with the file's path. */
    public String withConfig(String command) {
        return command + configOption;
    }

    public DeltafeedException complete(DeltafeedException failure) {
        return failure.code().error(complete(failure.getMessage()), failure);
    }

    public Overview complete(Overview overview) {
        return new Overview(
                overview.tables().stream().map(this::complete).toList(),
                overview.publishers().stream()
                        .map(publisher -> publisher.withRowsProblem(complete(publisher.rowsProblem())))
                        .toList(),
                overview.notices(),
                complete(overview.kafkaProblem()));
    }

    FeedStatus complete(FeedStatus status) {
        Gap gap = status.gap();
        return status.with(
                complete(status.problem()), gap == null ? null : new Gap(gap.code(), complete(gap.message())));
    }

    /**
     * The commands that an incomplete message about that table names, each completed. A message may quote the table's
     * log, so only the forms that deltafeed itself writes are taken: they hold nothing that a shell would act on.
     */
    List<String> in(String message, String table) {
        return Pattern.compile(move(Pattern.quote(Remedy.quote(table))) + "|" + KAFKA_TOOL + "|" + MENTION)
                .matcher(message)
                .results()
                .map(MatchResult::group)
                .distinct()
                .map(command -> command.startsWith("deltafeed") ? withConfig(command) : complete(command))
                .toList();
    }

    private @Nullable Problem complete(@Nullable Problem problem) {
        return problem == null ? null : new Problem(problem.code(), complete(problem.message()), problem.passing());
    }

    private static String move(String table) {
        return "deltafeed checkpoint (?:move|reset) " + table + "(?=[.,]?(?: |$))(?: --(?:to|only) \\w++)*+";
    }

    private static String shellWord(String text) {
        return text.matches("[\\w/][\\w/.,:-]*") ? text : Remedy.quote(text);
    }
}
