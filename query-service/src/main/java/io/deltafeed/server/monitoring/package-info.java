/** Health and metrics. */
@NullMarked
package io.deltafeed.server.monitoring;

import org.jspecify.annotations.NullMarked;
