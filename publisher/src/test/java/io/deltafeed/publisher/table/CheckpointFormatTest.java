package io.deltafeed.publisher.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.Json;
import io.deltafeed.log.SnapshotPin;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixture stands for what released publishers have stored. Never change it: every release must read it. */
class CheckpointFormatTest {
    private static final Checkpoint FORMAT_1 = new Checkpoint(
            12,
            14_000L,
            "5fba94ed-9794-4965-ba6e-6ee3c0d22af9",
            "0b1c1e0a3f0c8d6e5a4b39281706f5e4d3c2b1a09f8e7d6c5b4a392817060504",
            new Target("deltafeed.sales.default.orders", "Xk3m1Qy0SJ2v9b7cN4dLwA", 2, "delta", "changes", 8),
            new Origin(
                    1, 12, new SnapshotPin(12, "00000000000000000010.checkpoint.parquet", "9d1f0c7e55aa3b2c4d6e8f01")),
            new Origin(3, 4, null),
            null,
            null);

    private static String fixture() throws IOException {
        try (InputStream in = CheckpointFormatTest.class.getResourceAsStream("/checkpoints/format-1.json")) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static Checkpoint parse(String json) {
        return Checkpoint.fromJson(json.getBytes(UTF_8));
    }

    @Test
    void readsAndWritesFormat1() throws IOException {
        assertThat(parse(fixture())).isEqualTo(FORMAT_1);
        assertThat(Json.MAPPER.readTree(FORMAT_1.toJson())).isEqualTo(Json.MAPPER.readTree(fixture()));
    }

    @Test
    void ignoresUnknownFields() throws IOException {
        assertThat(parse(fixture().replace("{", "{\"later\":[1],"))).isEqualTo(FORMAT_1);
    }

    @Test
    void refusesALaterFormat() {
        assertThatThrownBy(() -> parse("{\"format\":2}")).hasMessageContainingAll("format 2", "Upgrade");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "text", "[]", "{}", "{\"format\":1}", "{\"format\":1,\"version\":3}"})
    void refusesWhatIsNoCheckpoint(String json) {
        assertThatThrownBy(() -> parse(json)).hasMessageContaining("not one that deltafeed wrote");
    }
}
