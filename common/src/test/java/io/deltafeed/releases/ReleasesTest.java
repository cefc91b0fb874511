package io.deltafeed.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds this build to the events that each release wrote. */
class ReleasesTest {

    static List<Arguments> tablesOfEachRelease() throws IOException {
        return Releases.recorded().stream()
                .flatMap(release -> Corpus.names().stream()
                        .filter(table -> Files.exists(CorpusEvents.file(release, table)))
                        .map(table -> Arguments.of(release, table)))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("tablesOfEachRelease")
    void theCorpusGivesTheSameEventsButForTheListedDifferences(Path release, String table, @TempDir Path folder)
            throws IOException {
        List<String> read = CorpusEvents.of(table, folder);
        List<String> released = CorpusEvents.withoutRefused(
                Differences.applyTo(Releases.readLines(CorpusEvents.file(release, table))), read);
        List<String> now = Releases.withoutGainedFields(read, released);

        for (int line = 0; line < Math.min(released.size(), now.size()); line++) {
            assertThat(now.get(line)).as("line %d", line + 1).isEqualTo(released.get(line));
        }
        assertThat(now.size()).isEqualTo(released.size());
    }
}
