package io.deltafeed.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.schema.ColumnType.Scalar;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemasTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | "name":"x","type":"timestamp_ntz"
            true  | "name":"x","type":{"type":"array","elementType":"timestamp_ntz"}
            true  | "name":"x","type":{"type":"map","keyType":"timestamp_ntz","valueType":"long"}
            true  | "name":"x","type":{"type":"map","keyType":"long","valueType":"timestamp_ntz"}
            true  | "name":"x","type":{"type":"struct","fields":[{"name":"y","type":"timestamp_ntz"}]}
            false | "name":"timestamp_ntz","type":"timestamp"
            """)
    void findsAScalarAtAnyDepth(boolean found, String column) {
        assertThat(tableWith(column).schema().contains(Scalar.TIMESTAMP_NTZ)).isEqualTo(found);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | "name":"x","type":"string"
            false | "name":"x","type":"string","metadata":{"__COLLATIONS":{"x":"spark.UTF8_LCASE"}}
            false | "name":"x","type":"char(3)"
            false | "name":"x","type":{"type":"udt","sqlType":"long"}
            false | "name":"x","type":"decimal(5,2)"
            """)
    void tellsPlainScalarsFromOtherColumns(boolean plain, String column) {
        assertThat(Schemas.declaredColumns(
                        tableWith(column).schema(), tableWith(column).schemaString()))
                .extracting(DeclaredColumn::plainScalar)
                .containsExactly(plain);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"name\":null,\"type\":\"long\"",
                "\"name\":\"x\",\"type\":{\"type\":null}",
                "\"name\":\"x\"",
                "["
            })
    void aMalformedColumnIsACorruptLog(String column) {
        assertThatThrownBy(() -> tableWith(column).schema()).hasFieldOrPropertyWithValue("code", ErrorCode.LOG_CORRUPT);
    }

    private static Metadata tableWith(String column) {
        String schema = "{\"type\":\"struct\",\"fields\":[{" + column + "}]}";
        return new Metadata("id", null, null, "parquet", Map.of(), schema, List.of(), Map.of(), null);
    }
}
