package io.deltafeed.releases;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.Releases;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes what {@link ReleasesTest} holds later builds to. Its name keeps it out of the ordinary build. */
class RecordRelease {
    @Test
    void recordTheEvents(@TempDir Path folder) throws Exception {
        Path release = Releases.beingRecorded();

        for (String table : Corpus.names()) {
            Releases.writeLines(CorpusEvents.file(release, table), CorpusEvents.of(table, folder));
        }
    }
}
