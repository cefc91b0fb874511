package io.deltafeed.rows.stages;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.encode.Losses;
import io.deltafeed.rows.encode.RowEncoder;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.avro.AvroFormat;
import io.deltafeed.rows.encode.json.JsonFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.policy.PolicyStep;

/** The policy, the check for lost values and the encoder of one shape. */
public record Binding(PolicyStep policy, Losses losses, RowEncoder encoder) {

    public static Binding of(RowOptions options, RowFormat format, RowShape shape) {
        return new Binding(
                new PolicyStep(shape, options.policy()),
                new Losses(shape, options.form(), options.duplicateKeys()),
                new RowEncoder(format, shape));
    }

    public static RowFormat formatOf(RowOptions options) {
        return switch (options.form().format()) {
            case JSON, CONNECT_JSON -> new JsonFormat(options.table(), options.form());
            case AVRO ->
                new AvroFormat(
                        options.table(),
                        options.form(),
                        options.schemaIds()
                                .orElseThrow(() -> ErrorCode.INVALID_CONFIGURATION.error(
                                        "Avro needs a schema registry. Give one with RowOptions.withSchemaIds.")));
        };
    }
}
