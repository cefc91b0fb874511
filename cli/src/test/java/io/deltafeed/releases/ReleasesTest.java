package io.deltafeed.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Archives;
import io.deltafeed.testkit.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code deltafeed changes} goes on from each release's position files with the events that the release gave. */
class ReleasesTest {
    static Stream<Arguments> jobs() throws IOException {
        return Releases.recorded().stream().flatMap(release -> Job.ALL.stream().map(job -> Arguments.of(release, job)));
    }

    @ParameterizedTest
    @MethodSource("jobs")
    void aPositionFileGoesOnExactly(Path release, Job job, @TempDir Path folder) throws IOException {
        Archives.unpack(Files.newInputStream(release.resolve(Job.TABLES)), folder);
        Files.copy(job.position(release), job.position(folder));
        List<String> released = Releases.readLines(job.following(release));

        assertThat(job.finish(folder)).isNotEmpty().isEqualTo(released);
    }
}
