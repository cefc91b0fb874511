/** What the measures run on: processes, the broker, storage, and the checks of what was delivered. */
@NullMarked
package io.deltafeed.benchmarks.rig;

import org.jspecify.annotations.NullMarked;
