package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Archives;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without a locale, as in a bare container, Java takes file names for ASCII. */
class NoLocaleTest {
    @Test
    void aTableWithNamesBeyondAsciiIsFoundAndRead(@TempDir Path folder) throws IOException {
        // The folders of this table's partitions have such names too.
        Corpus.unpack("partitioned", Files.createDirectory(Archives.resolve(folder, "größe")));
        DeltafeedProcess.Launcher deltafeed = DeltafeedProcess.in(folder).env("LC_ALL", "C");

        assertThat(deltafeed.run("init", ".").out()).contains("größe/partitioned");
        Result checked = deltafeed.run("check", "--all");

        assertThat(checked.status()).as(checked.toString()).isZero();
        assertThat(checked.out()).contains("a signed URL reads a data file");
    }
}
