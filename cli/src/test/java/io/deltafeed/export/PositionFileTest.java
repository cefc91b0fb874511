package io.deltafeed.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.TableName;
import io.deltafeed.log.Anchor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PositionFileTest {
    @ParameterizedTest
    @CsvSource({", 1", "DELETES, 2", "REST, 2"})
    void onlyAPositionThatAReleaseWouldMisreadHasFormatTwo(RowPosition.Pass pass, int format, @TempDir Path folder) {
        PositionFile file = new PositionFile(folder.resolve("position"));
        StreamPosition position =
                new StreamPosition(new Anchor(3, "id", "digest"), new RowPosition(true, 7, 0, pass, null), null);

        file.write(RowOptions.of(new TableName("s", "d", "t")), position);

        assertThat(file.read().orElseThrow().format()).isEqualTo(format);
        assertThat(file.read().orElseThrow().position()).isEqualTo(position);
    }
}
