package io.deltafeed.rows;

import io.deltafeed.rows.encode.RowEncoder;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.policy.PolicyStep;

/**
 * The policy and the encoder of one shape.
 */
record Binding(PolicyStep policy, RowEncoder encoder) {
    static Binding of(RowOptions options, RowFormat format, RowShape shape) {
        return new Binding(new PolicyStep(shape, options.policy()), new RowEncoder(format, shape));
    }
}
