/** What each table is doing, for logs, metrics and operators. */
@NullMarked
package io.deltafeed.publisher.status;

import org.jspecify.annotations.NullMarked;
