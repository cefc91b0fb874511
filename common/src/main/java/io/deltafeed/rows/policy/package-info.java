/** The stage that drops and hashes what may not leave. No later stage sees the rest. Internal. */
@NullMarked
package io.deltafeed.rows.policy;

import org.jspecify.annotations.NullMarked;
