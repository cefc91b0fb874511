package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WordsTest {
    private final Random random = new Random(1);

    @Test
    void numbersOfEveryLengthAreWrittenAsJavaDoes() {
        LongStream powers = LongStream.iterate(1, power -> power * 10)
                .limit(19)
                .flatMap(power -> LongStream.of(power - 1, power, -power));
        LongStream anyLength = random.longs(200_000).map(bits -> bits >> random.nextInt(Long.SIZE));
        // Each half of eight digits is split on its own, so this tries every case of that.
        LongStream halves = LongStream.range(0, 10_000).map(half -> half * 10_001);

        Stream.of(powers, anyLength, halves, LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE))
                .flatMapToLong(values -> values)
                .forEach(value -> assertThat(
                                new String(new JsonBytes().number(value).take(), US_ASCII))
                        .isEqualTo(Long.toString(value)));
    }

    @Test
    void everyByteAtEveryPlaceOfAStringIsWrittenAsTheEscaperDoes() {
        for (int length = 1; length <= 20; length++) {
            for (int place = 0; place < length; place++) {
                for (int value = 0; value < 256; value++) {
                    byte[] array =
                            "\"".concat("a".repeat(length)).concat("\"\"\"\"").getBytes(US_ASCII);
                    array[1 + place] = (byte) value;
                    assertThat(new JsonBytes().string(array, 1, length).take())
                            .isEqualTo(new JsonBytes()
                                    .string(new String(array, 1, length, UTF_8))
                                    .take());
                }
            }
        }
    }
}
