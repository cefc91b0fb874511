package io.deltafeed.cli;

import io.deltafeed.catalog.Notice;
import io.deltafeed.console.Printable;
import io.deltafeed.console.TextTable;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Problem;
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
            "Show each published table's position, lag and state.",
            "It reads Kafka and storage, so it covers all publishers, and works while none is running."
        },
        footer = {"  deltafeed status", "  deltafeed status --json | jq '.tables[] | select(.state == \"stopped\")'"})
final class StatusCommand implements Callable<Integer> {
    @Mixin
    private ConfigOption config = new ConfigOption();

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Spec
    private CommandSpec command = CommandSpec.create();

    private record Report(int publishers, List<FeedStatus> tables, List<Notice> notices) {}

    @Override
    public Integer call() {
        Report report;
        try (PublisherAdmin admin = new PublisherAdmin(config.load())) {
            report = new Report(admin.publishers(), admin.statuses(), admin.notices());
        }
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(Json.MAPPER.writeValueAsString(report));
        } else {
            print(report, out);
        }
        // A table that could not be listed is not in the report, and must not pass for a healthy one.
        return report.notices().stream().anyMatch(notice -> notice.kind() == Notice.Kind.FAILED)
                ? ExitCode.SOFTWARE
                : ExitCode.OK;
    }

    private static void print(Report report, PrintWriter out) {
        TextTable table = new TextTable("TABLE", "STATE", "VERSION", "LATEST", "LAG", "TOPIC");
        for (FeedStatus status : report.tables()) {
            Long version = status.version() == null || status.version() < 0 ? null : status.version();
            String lag = status.lagVersions() == 0 ? null : status.lagVersions() + " (" + status.lagSeconds() + " s)";
            table.add(status.id(), status.state(), version, status.latestVersion(), lag, status.topic());
        }
        table.print(out);
        for (FeedStatus status : report.tables()) {
            Problem problem = status.problem();
            if (problem != null) {
                out.println();
                out.println(Printable.line(status.id() + ": " + problem.message()));
            }
        }
        for (Notice notice : report.notices()) {
            out.println();
            out.println(Printable.line(notice.toString()));
        }
        out.println();
        out.println(
                switch (report.publishers()) {
                    case 0 -> "No publisher is running.";
                    case 1 -> "1 publisher is running.";
                    default -> report.publishers() + " publishers are running.";
                });
    }
}
