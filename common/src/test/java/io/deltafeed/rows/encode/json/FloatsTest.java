package io.deltafeed.rows.encode.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.JsonBytes;
import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.io.NumberOutput;

class FloatsTest {
    private static final int SAMPLES = 50_000;

    private final Random random = new Random(1);

    @Test
    void shortDecimalsAndTheirNeighboursAreSpelledAsJacksonDoes() {
        for (int i = 0; i < SAMPLES; i++) {
            long digits = random.nextLong() >>> random.nextInt(14, Long.SIZE);
            assertAround(BigDecimal.valueOf(digits, random.nextInt(9)).doubleValue());
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 1e-6, 1e-3, 1, 1e6, 1e7, 1e13, Double.MIN_NORMAL, 1e308})
    void theEndsOfTheFastRangeAreSpelledAsJacksonDoes(double end) {
        for (int millionths = -200; millionths <= 200; millionths++) {
            assertAround(BigDecimal.valueOf(end)
                    .add(BigDecimal.valueOf(millionths, 6))
                    .doubleValue());
        }
    }

    @Test
    void randomBitsAreSpelledAsJacksonDoes() {
        random.longs(SAMPLES)
                .mapToDouble(Double::longBitsToDouble)
                .filter(Double::isFinite)
                .forEach(FloatsTest::assertSpelling);
        random.doubles(SAMPLES, -1e7, 1e7).forEach(FloatsTest::assertSpelling);
    }

    private static void assertAround(double value) {
        for (double near : new double[] {Math.nextDown(value), value, Math.nextUp(value)}) {
            assertSpelling(near);
            assertSpelling(-near);
        }
    }

    private static void assertSpelling(double value) {
        JsonBytes out = new JsonBytes();
        Floats.write(out, value, ValueForm.PLAIN);

        assertThat(new String(out.take(), US_ASCII)).isEqualTo(NumberOutput.toString(value, true));
    }
}
