package io.deltafeed.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.core.Timestamps;
import io.deltafeed.schema.ColumnType.Scalar;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

class PartitionTextTest {
    /** Spark wants seconds before a zone. ISO 8601 does not, and neither does deltafeed. */
    private static final String ZONE_AFTER_MINUTES = ".* 01:02[ A-Z+-].*";

    @Test
    void readsAndRefusesWhatSparksCastsDo() throws IOException {
        List<String> answers = Files.readAllLines(Path.of("src/test/resources/spark/casts.jsonl"));
        assertThat(answers).isNotEmpty();

        SoftAssertions.assertSoftly(softly -> answers.stream()
                .map(line -> Json.MAPPER.readValue(line, String[].class))
                .filter(cast -> !(cast[0].startsWith("timestamp") && cast[1].matches(ZONE_AFTER_MINUTES)))
                .forEach(cast -> softly.assertThat(asSparkPrints(cast[0], cast[1]))
                        .as("'%s' as %s", cast[1], cast[0])
                        .isEqualTo(cast[2])));
    }

    private static String asSparkPrints(String typeName, String text) {
        ColumnType type = typeName.equals("decimal(5,2)")
                ? new ColumnType.Decimal(5, 2)
                : Scalar.valueOf(typeName.toUpperCase(Locale.ROOT));
        String plain;
        try {
            plain = PartitionText.respell(type, text);
        } catch (IllegalArgumentException refused) {
            return null;
        }
        assertThat(PartitionText.respell(type, plain)).isEqualTo(plain);
        return switch (typeName) {
            case "date" -> String.valueOf(LocalDate.parse(plain).toEpochDay());
            case "timestamp", "timestamp_ntz" -> {
                Instant time = Timestamps.parse(plain).orElseThrow();
                yield String.valueOf(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000);
            }
            case "float" -> String.valueOf(Float.parseFloat(plain));
            case "double" -> String.valueOf(Double.parseDouble(plain));
            case "decimal(5,2)" -> new BigDecimal(plain).setScale(2).toPlainString();
            default -> plain;
        };
    }
}
