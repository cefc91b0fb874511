package io.deltafeed.rows;

import io.deltafeed.rows.encode.Losses;
import io.deltafeed.rows.encode.RowEncoder;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.policy.PolicyStep;

/**
 * The policy, the check for lost values and the encoder of one shape.
 */
record Binding(PolicyStep policy, Losses losses, RowEncoder encoder) {
    static Binding of(RowOptions options, RowFormat format, RowShape shape) {
        return new Binding(
                new PolicyStep(shape, options.policy()),
                new Losses(shape, options.form(), options.duplicateKeys()),
                new RowEncoder(format, shape));
    }
}
