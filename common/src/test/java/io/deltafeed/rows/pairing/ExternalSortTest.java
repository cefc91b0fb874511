package io.deltafeed.rows.pairing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExternalSortTest {
    @Test
    void pairsComeInOrderHoweverOftenItSpills(@TempDir Path folder) {
        for (int memoryBytes : List.of(2_000, 100_000, 10_000_000)) {
            Random random = new Random(memoryBytes);
            SortedMap<Integer, List<Integer>> expected = new TreeMap<>();
            List<Map.Entry<Integer, List<Integer>>> groups = new ArrayList<>();
            List<Integer> values = new ArrayList<>();
            try (ExternalSort sort = new ExternalSort(new Spill(memoryBytes, folder))) {
                for (int value = 0; value < 5000; value++) {
                    int key = random.nextInt(1000);
                    expected.computeIfAbsent(key, absent -> new ArrayList<>()).add(value);
                    sort.add(
                            ByteBuffer.allocate(2 * Integer.BYTES)
                                    .putInt(key)
                                    .putInt(value)
                                    .array(),
                            Integer.BYTES);
                }
                sort.readAll((key, value, isLastOfKey) -> {
                    values.add(value.getInt());
                    if (isLastOfKey) {
                        groups.add(Map.entry(key.getInt(), List.copyOf(values)));
                        values.clear();
                    }
                });
            }
            assertThat(groups).containsExactlyElementsOf(expected.entrySet());
            assertThat(folder).isEmptyDirectory();
        }
    }
}
