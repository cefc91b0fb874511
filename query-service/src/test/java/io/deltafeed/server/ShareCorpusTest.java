package io.deltafeed.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.log.Start;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.schema.RowIds;
import io.deltafeed.sharing.SharingSettings;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.KeyChanges;
import io.deltafeed.testkit.OddTables;
import io.deltafeed.testkit.TrackedTables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Real writers' tables give the same events through a share as from their own folders. */
class ShareCorpusTest {
    @AutoClose
    final ShareClient client = new ShareClient();

    @TempDir
    Path folder;

    static Stream<Arguments> tables() {
        return Stream.of(
                        Corpus.names().stream()
                                .map(name -> table(
                                        name,
                                        Corpus::unpack,
                                        Corpus.answers(name).path("keys"))),
                        KeyChanges.names().stream()
                                .map(name -> table(
                                        name,
                                        KeyChanges::unpack,
                                        KeyChanges.answers(name).path("keys"))),
                        OddTables.names().stream()
                                .map(name -> table(name, OddTables::unpack, Json.MAPPER.createArrayNode())),
                        TrackedTables.names().stream()
                                .map(name -> table(
                                        name,
                                        TrackedTables::unpack,
                                        Json.MAPPER.createArrayNode().add(RowIds.COLUMN))))
                .flatMap(Function.identity());
    }

    private static Arguments table(String name, BiFunction<String, Path, Path> unpack, JsonNode keys) {
        return Arguments.of(
                name, unpack, keys.valueStream().map(JsonNode::asString).toList());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("tables")
    void inDeltaFormat(String name, BiFunction<String, Path, Path> unpack, List<String> keys) {
        Path table = unpack.apply(name, folder);
        DeltaTable throughFake = client.share(table);
        Map<String, List<String>> shared =
                readings(client.open(table, client.realEndpoint(), SharingSettings.DEFAULTS), keys);
        assertSameEvents(shared, readings(client.direct(table), keys));
        assertThat(shared.values().stream().flatMap(List::stream)).anyMatch(event -> event.contains("\"op\""));

        client.fake.misbehave(name.hashCode());
        assertThat(readings(throughFake, keys))
                .as("the same events in the same order")
                .isEqualTo(shared);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("tables")
    void inParquetFormat(String name, BiFunction<String, Path, Path> unpack, List<String> allKeys) {
        Path table = unpack.apply(name, folder);
        DeltaTable direct = client.direct(table);
        DeltaTable shared = client.share(table);
        client.fake.asOldServer();
        long latest = direct.latestVersion();
        if (!ReaderFeatures.neededAt(latest, direct.stateAt(latest)).isEmpty()) {
            ShareClient.assertFails(ErrorCode.SHARE_DENIED, () -> shared.snapshot(latest))
                    .contains("only in delta format");
            return;
        }
        // The format has no row ids.
        List<String> keys = allKeys.stream().filter(key -> !RowIds.isNamed(key)).toList();
        Map<String, List<String>> plain = readings(shared, keys);
        assertSameEvents(plain, readings(direct, keys));

        client.fake.misbehave(name.hashCode());
        assertThat(readings(shared, keys))
                .as("the same events in the same order")
                .isEqualTo(plain);
    }

    /** A share has its own order of files, so only the versions keep theirs. */
    private static void assertSameEvents(Map<String, List<String>> shared, Map<String, List<String>> direct) {
        assertThat(shared.keySet()).isEqualTo(direct.keySet());
        direct.forEach((reading, events) ->
                assertThat(byVersion(shared.get(reading))).as(reading).isEqualTo(byVersion(events)));
    }

    private static List<List<String>> byVersion(List<String> events) {
        List<List<String>> versions = new ArrayList<>();
        String last = null;
        for (String event : events) {
            String version = event.replaceFirst("(?s).*\"source\":\\{.*?\"version\":(\\d+).*", "$1");
            if (!version.equals(last)) {
                versions.add(new ArrayList<>());
            }
            last = version;
            versions.get(versions.size() - 1).add(event.replace("\"snapshot\":\"last\"", "\"snapshot\":\"true\""));
        }
        versions.forEach(Collections::sort);
        return versions;
    }

    /** Each ends with the code of its stop, if it has one. */
    private static Map<String, List<String>> readings(DeltaTable table, List<String> keys) {
        Map<String, List<String>> readings = new TreeMap<>();
        RowOptions keyed = ShareClient.ROWS.withKeys(keys).withDuplicateKeys(DuplicateKeys.ALLOW);
        readings.put("the feed, without keys", read(table, ShareClient.ROWS.withFeed(Feed.CHANGES), Start.EARLIEST));
        readings.put("the files", read(table, keyed.withFeed(Feed.FILES), Start.EARLIEST));
        readings.put("either", read(table, keyed.withFeed(Feed.AUTO), Start.EARLIEST));
        readings.put("the snapshot", read(table, keyed.withFeed(Feed.AUTO), Start.SNAPSHOT));
        readings.put(
                "the last version", read(table, keyed.withFeed(Feed.AUTO), new Bound.Version(table.latestVersion())));
        return readings;
    }

    private static List<String> read(DeltaTable table, RowOptions options, Start start) {
        List<String> events = new ArrayList<>();
        try {
            RowStream.open(table, options, StreamPosition.find(table, options, start), table.latestVersion())
                    .events()
                    .forEach(event -> events.add(ShareClient.textOf(event)));
        } catch (DeltafeedException stop) {
            stop.throwIfTransient();
            events.add(stop.code().name());
        }
        return events;
    }
}
