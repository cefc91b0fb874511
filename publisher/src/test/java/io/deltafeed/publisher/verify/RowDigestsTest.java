package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.rows.EventForm;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowDigestsTest {
    private static final Struct ROW = new Struct(List.of(
            Field.named("a", Scalar.STRING),
            Field.named("b", Scalar.STRING),
            Field.named("x", Scalar.DOUBLE),
            Field.named("list", new ArrayOf(Scalar.LONG)),
            Field.named("map", new MapOf(Scalar.STRING, Scalar.LONG)),
            Field.named("inner", new Struct(List.of(Field.named("n", Scalar.LONG))))));

    @Test
    void rowsThatOnlyLookAlikeHaveDifferentDigests() {
        RowDigests.Digest digest = RowDigests.of(ROW, EventForm.of(EventForm.Format.JSON));
        List<String> rows = List.of(
                "{}",
                "{'a':''}",
                "{'a':'1.5'}",
                "{'a':'1.50'}",
                "{'b':'1.5'}",
                "{'a':'p','b':'q'}",
                "{'a':'q','b':'p'}",
                "{'x':0.0}",
                "{'x':-0.0}",
                "{'x':1.1}",
                "{'x':1.1000000001}",
                "{'x':'NaN'}",
                "{'list':[]}",
                "{'list':[null]}",
                "{'list':[0]}",
                "{'list':[1,2]}",
                "{'list':[2,1]}",
                "{'map':{}}",
                "{'map':{'k':null}}",
                "{'map':{'k':1,'l':2}}",
                "{'map':{'k':2,'l':1}}",
                "{'inner':{'n':null}}",
                "{'inner':{'n':0}}",
                "{'dropped':1}");

        assertThat(rows.stream()
                        .map(row -> digest.of(new JsonDecoder(false)
                                .decode(row.replace('\'', '"').getBytes(UTF_8)))))
                .doesNotHaveDuplicates();
    }
}
