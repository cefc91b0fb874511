package io.deltafeed.cli;

import io.deltafeed.catalog.Notice;
import io.deltafeed.config.Config;
import io.deltafeed.console.StatusText;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Member;
import io.deltafeed.publisher.status.OfferedCommands;
import io.deltafeed.publisher.status.Overview;
import io.deltafeed.publisher.status.State;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "status",
        description = {
            "Show the state, position, lag and progress of each table's lines and rows.",
            "It reads Kafka and storage, so it covers all publishers, and works while none is running."
        },
        footer = {
            "  deltafeed status",
            "  deltafeed status --fail-on-stop",
            "  deltafeed status --json | jq '.tables[] | select(.state == \"stopped\")'"
        })
final class StatusCommand implements Callable<Integer> {
    @Mixin
    private ConfigOption config = new ConfigOption();

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Option(
            names = "--fail-on-stop",
            description = "Exit with 1 if the lines or the rows of any table have stopped. A pause is no stop.")
    private boolean failOnStop;

    @Spec
    private CommandSpec command = CommandSpec.create();

    /** @param running those of the publishers that have described themselves */
    private record StatusJson(int publishers, List<FeedStatus> tables, List<Notice> notices, List<Member> running) {}

    @Override
    public Integer call() {
        return config.use(this::report);
    }

    private int report(Config loaded, OfferedCommands commands) {
        Overview overview;
        int publishers;
        try (PublisherAdmin admin = new PublisherAdmin(loaded)) {
            overview = commands.complete(admin.overview());
            publishers = overview.kafkaProblem() == null ? admin.publishers() : 0;
        }
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(Json.MAPPER.writeValueAsString(
                    new StatusJson(publishers, overview.tables(), overview.notices(), overview.publishers())));
        } else {
            StatusText.print(overview, publishers, out);
        }
        if (overview.kafkaProblem() != null) {
            throw ErrorCode.KAFKA_UNAVAILABLE.error(overview.kafkaProblem().message());
        }
        // A table that could not be listed is not in the report, and must not pass for a healthy one.
        boolean isIncomplete = overview.notices().stream().anyMatch(notice -> notice.kind() == Notice.Kind.FAILED);
        boolean hasStop = overview.tables().stream().anyMatch(table -> table.state() == State.STOPPED);
        return isIncomplete || (failOnStop && hasStop) ? ExitCode.SOFTWARE : ExitCode.OK;
    }
}
