package io.deltafeed.connect;

import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A task that was stopped after some record of a table of the corpus.
 *
 * @param following digests of the records that came after it
 */
record Interruption(String table, List<String> properties, Map<String, Object> offset, List<String> following) {
    static final String FILE = "offsets.jsonl";
    static final Map<String, String> PARTITION = Map.of("topic", "rows");

    static FakeWorker workerOf(String table, List<String> properties, Path folder) {
        return FakeWorker.of(Corpus.unpack(table, folder), properties.toArray(String[]::new));
    }

    static long latestVersionOf(String table) {
        return Corpus.answers(table).get("latestVersion").asLong();
    }

    static List<String> digestsOf(List<FakeWorker.Sent> records) {
        return records.stream()
                .map(sent -> DigestUtils.sha256Hex(sent.key() + sent.value()).substring(0, 8))
                .toList();
    }
}
