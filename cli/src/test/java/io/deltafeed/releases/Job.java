package io.deltafeed.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.cli.Commands;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A repeated {@code deltafeed changes}, whose position file a release has left behind.
 *
 * @param table a name in the configuration file that is recorded with the table
 */
record Job(String name, String table, String from, Stop stop) {
    static final String TABLES = "tables.tar.gz";
    static final String CONFIG = "deltafeed.yaml";

    static final List<Job> ALL = List.of(
            new Job("version-end", "keyed", "1", Stop.AT_END),
            new Job("version-end-policy", "guarded", "1", Stop.AT_END),
            new Job("unpaired", "keyed", "1", Stop.INSIDE),
            new Job("paired", "keyed", "2", Stop.INSIDE),
            new Job("paired-policy", "guarded", "2", Stop.INSIDE),
            new Job("no-keys", "plain", "2", Stop.INSIDE),
            new Job("snapshot", "keyed", "snapshot", Stop.INSIDE));

    /** Where in its first version the job stopped. */
    enum Stop {
        INSIDE,
        AT_END
    }

    Path position(Path folder) {
        return folder.resolve(name + ".position");
    }

    Path following(Path release) {
        return release.resolve(name + ".following.gz");
    }

    Object[] command(Path folder, Object... more) {
        List<Object> command = new ArrayList<>(List.of(
                "changes", table, "--from", from, "-c", folder.resolve(CONFIG), "--position-file", position(folder)));
        command.addAll(List.of(more));
        return command.toArray();
    }

    /** Runs it to the table's end, and gives its events without the times of reading. */
    List<String> finish(Path folder) {
        Result result = Commands.run(command(folder));
        assertThat(result.status()).as(result.err()).isZero();
        return result.out()
                .lines()
                .map(event -> event.replaceFirst("\"ts_ms\":\\d+,", ""))
                .toList();
    }
}
