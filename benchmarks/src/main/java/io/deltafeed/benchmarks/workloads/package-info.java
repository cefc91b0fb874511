/** The tables that are measured. Each is made once and kept. */
@NullMarked
package io.deltafeed.benchmarks.workloads;

import org.jspecify.annotations.NullMarked;
