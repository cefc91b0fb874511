package io.deltafeed.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.runtime.MemoryBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DeltaBlocksTest {
    static IntStream bitWidths() {
        return IntStream.rangeClosed(0, Long.SIZE);
    }

    @ParameterizedTest
    @MethodSource("bitWidths")
    void givesBackWhatParquetJavaPackedAndStopsAtItsEnd(int width) throws IOException {
        Random random = new Random(width);
        for (int count : new int[] {0, 1, 2, 33, 34, 129, 130, random.nextInt(1000)}) {
            long[] numbers = new long[count];
            var writer = new DeltaBinaryPackingValuesWriterForLong(64, 1 << 20, new HeapByteBufferAllocator());
            long number = random.nextLong();
            for (int i = 0; i < count; i++) {
                number += width == 0 ? -7 : random.nextLong() >> (Long.SIZE - width);
                numbers[i] = number;
                writer.writeLong(number);
            }
            byte[] packed = writer.getBytes().toInputStream().readAllBytes();
            ByteBuffer page = ByteBuffer.allocate(packed.length + 3).put(packed).clear();

            long[] unpacked = DeltaBlocks.unpack(
                    page, count, new MemoryBudget(1 << 20).newAccount().newReservation());

            assertThat(unpacked).isEqualTo(numbers);
            assertThat(page.remaining()).isEqualTo(3);
        }
    }
}
