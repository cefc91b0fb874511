package io.deltafeed.setup;

import io.deltafeed.config.TableConfig;
import io.deltafeed.publisher.status.OfferedCommands;
import io.deltafeed.setup.Finding.Verdict;
import java.util.Comparator;
import java.util.List;

/**
 * All that {@code check} has found. Its JSON is what {@code check --json} prints.
 *
 * @param shared how many of the tables that were tried are served over HTTP
 * @param findings the failures, then the warnings, then the rest, each in the order of the configuration
 */
public record CheckReport(
        int tables, long shared, long published, long failures, long warnings, List<Finding> findings) {
    static CheckReport of(List<TableConfig> tables, List<Finding> findings) {
        return new CheckReport(
                tables.size(),
                tables.stream().filter(TableConfig::served).count(),
                tables.stream().filter(table -> table.publish().isPresent()).count(),
                findings.stream()
                        .filter(finding -> finding.verdict() == Verdict.FAIL)
                        .count(),
                findings.stream()
                        .filter(finding -> finding.verdict() == Verdict.WARN)
                        .count(),
                findings.stream()
                        .sorted(Comparator.comparing(Finding::verdict).reversed())
                        .toList());
    }

    public CheckReport completedBy(OfferedCommands commands) {
        List<Finding> completed = findings.stream()
                .map(found ->
                        new Finding(found.verdict(), found.subject(), found.code(), commands.complete(found.text())))
                .toList();
        return new CheckReport(tables, shared, published, failures, warnings, completed);
    }

    public String summary() {
        return "%s (%s shared, %s published): %s passed, %s, %s."
                .formatted(
                        count(tables, "table"),
                        shared,
                        published,
                        count(findings.size() - failures - warnings, "check"),
                        count(warnings, "warning"),
                        count(failures, "failure"));
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
