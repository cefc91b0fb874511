package io.deltafeed.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds this build to what each release offered and wrote. */
class ReleasesTest {

    @ParameterizedTest
    @MethodSource("io.deltafeed.testkit.Releases#recorded")
    void everyPublicClassAndMemberIsStillThere(Path release) throws Exception {
        List<String> broken = new ArrayList<>(Files.readAllLines(release.resolve(PublicApi.FILE)));
        assertThat(broken).isNotEmpty();

        broken.removeAll(PublicApi.ofThisBuild());

        assertThat(broken).as("no longer true").isEmpty();
    }

    @Test
    void theGuardedPackagesAreThoseOfTheManual() throws IOException {
        String manual = Files.readString(Path.of("../docs/library.md"));

        assertThat(Pattern.compile("(?m)^\\| `(\\w+)` \\|").matcher(manual).results())
                .extracting(row -> row.group(1))
                .containsExactlyInAnyOrderElementsOf(PublicApi.PACKAGES);
    }

    static List<Arguments> tablesOfEachRelease() throws IOException {
        return Releases.recorded().stream()
                .flatMap(release -> Corpus.names().stream()
                        .filter(table -> Files.exists(CorpusEvents.file(release, table)))
                        .map(table -> Arguments.of(release, table)))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("tablesOfEachRelease")
    void theCorpusGivesTheSameEventsInTheSameOrder(Path release, String table, @TempDir Path folder)
            throws IOException {
        List<String> released = Releases.readLines(CorpusEvents.file(release, table));
        List<String> now = Releases.withoutGainedFields(CorpusEvents.of(table, folder), released);

        for (int line = 0; line < Math.min(released.size(), now.size()); line++) {
            assertThat(now.get(line)).as("line %d", line + 1).isEqualTo(released.get(line));
        }
        assertThat(now.size()).isEqualTo(released.size());
    }
}
