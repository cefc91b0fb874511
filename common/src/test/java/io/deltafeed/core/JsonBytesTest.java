package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JsonBytesTest {
    private static final int MAX_SCALE = 38;

    @Test
    void decimalsAtTheEndsAndAroundEachPowerOfTenAreSpelledAsBigDecimalDoes() {
        LongStream powers = LongStream.iterate(1, power -> power * 10).limit(19);
        LongStream.concat(
                        LongStream.of(Long.MIN_VALUE, Long.MIN_VALUE + 1, Long.MAX_VALUE),
                        powers.flatMap(power -> LongStream.of(power - 1, power, power + 1, 1 - power, -power)))
                .forEach(JsonBytesTest::assertPlainAtEachScale);
    }

    @Test
    void randomDecimalsAreSpelledAsBigDecimalDoes() {
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            assertPlainAtEachScale(random.nextLong() >> random.nextInt(Long.SIZE));
        }
    }

    /** The buffer starts full, so that it has to grow in the middle of the number. */
    private static void assertPlainAtEachScale(long unscaled) {
        for (int scale = 0; scale <= MAX_SCALE; scale++) {
            JsonBytes out = new JsonBytes(new byte[1], moreBytes -> {}).raw('[');

            assertThat(new String(out.decimal(unscaled, scale).raw(']').take(), US_ASCII))
                    .isEqualTo("[" + BigDecimal.valueOf(unscaled, scale).toPlainString() + "]");
        }
    }
}
