package io.deltafeed.cli;

import io.deltafeed.console.Logs;
import io.deltafeed.console.Printable;
import io.deltafeed.setup.Check;
import io.deltafeed.setup.Finding;
import io.deltafeed.setup.Finding.Verdict;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "check",
        description = {
            "Try the configuration, each table, a signed URL and Kafka.",
            "It changes nothing. Each failure comes with its fix, and makes the exit status 1; a warning does not."
        },
        footer = {"  deltafeed check", "  deltafeed check --config /etc/deltafeed/deltafeed.yaml"})
final class CheckCommand implements Callable<Integer> {
    @Mixin
    private ConfigOption config = new ConfigOption();

    @Spec
    private CommandSpec command = CommandSpec.create();

    private boolean failed;

    @Override
    public Integer call() {
        Logs.warningsOnly();
        Check.run(config.load(), config.file().toString(), this::print);
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private void print(Finding finding) {
        failed |= finding.verdict() == Verdict.FAIL;
        String mark = switch (finding.verdict()) {
            case OK -> "ok    ";
            case WARN -> "warn  ";
            case FAIL -> "FAIL  ";
        };
        command.commandLine().getOut().println(Printable.line(mark + finding.subject() + ": " + finding.text()));
    }
}
