package io.deltafeed.rows.pairing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.runtime.MemoryBudget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LastRecordsTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void givesTheKeysWhoseLastRecordIsMarkedAndHoldsNothingAtRest(long seed, @TempDir Path folder) {
        Random random = new Random(seed);
        MemoryBudget budget = new MemoryBudget(1 << 20);
        Map<String, Boolean> model = new HashMap<>();
        List<String> found = new ArrayList<>();

        try (LastRecords records = new LastRecords(new Spill(2048L << seed, folder), budget.newAccount())) {
            for (int offset = 0; offset < 20_000; offset++) {
                LastRecords.Key key = new LastRecords.Key(
                        random.nextInt(3), String.valueOf(random.nextInt(3000)).getBytes(UTF_8));
                boolean isMarked = random.nextBoolean();
                records.add(key, offset, isMarked);
                model.put(text(key), isMarked);
                if (records.isFull()) {
                    records.rest();
                    assertThat(budget.usedBytes()).isZero();
                }
            }
            while (!records.isFinished()) {
                records.next(1 + random.nextInt(500), 1000).forEach(key -> found.add(text(key)));
                if (random.nextBoolean()) {
                    records.rest();
                    assertThat(budget.usedBytes()).isZero();
                }
            }
        }

        assertThat(found.stream().sorted())
                .containsExactlyElementsOf(
                        model.keySet().stream().filter(model::get).sorted().toList());
    }

    private static String text(LastRecords.Key key) {
        return key.partition() + "/" + new String(key.bytes(), UTF_8);
    }
}
