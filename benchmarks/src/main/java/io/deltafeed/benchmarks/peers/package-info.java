/** Programs that deltafeed is measured beside. Each runs in a JVM of its own. */
@NullMarked
package io.deltafeed.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
