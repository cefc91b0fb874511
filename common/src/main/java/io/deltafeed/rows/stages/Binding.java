package io.deltafeed.rows.stages;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.encode.Losses;
import io.deltafeed.rows.encode.Pointers;
import io.deltafeed.rows.encode.RowEncoder;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.avro.AvroFormat;
import io.deltafeed.rows.encode.avro.PackedFormat;
import io.deltafeed.rows.encode.json.JsonFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.policy.PolicyStep;
import org.jspecify.annotations.Nullable;

/**
 * The policy, the check for lost values and the encoder of one shape.
 *
 * @param pointers null unless the sink rejects rows
 */
public record Binding(
        PolicyStep policy,
        Losses losses,
        RowEncoder encoder,
        @Nullable Pointers pointers) {
    public static Binding of(RowOptions options, RowFormat format, RowShape shape) {
        PolicyStep policy = new PolicyStep(shape, options.policy());
        Losses losses = new Losses(shape, options);
        RowEncoder encoder = new RowEncoder(format, shape);
        Pointers pointers = options.rejectAboveBytes().isEmpty()
                ? null
                : new Pointers(
                        shape,
                        options,
                        new JsonFormat(options.table(), EventForm.of(EventForm.Format.JSON)),
                        losses,
                        encoder.envelope());
        return new Binding(policy, losses, encoder, pointers);
    }

    public static RowFormat formatOf(RowOptions options) {
        if (options.isPacked()) {
            return new PackedFormat(options.table(), options.form());
        }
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
