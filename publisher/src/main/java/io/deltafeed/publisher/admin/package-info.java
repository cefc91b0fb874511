/** Looks at and moves positions from outside, whether or not a publisher is running. */
@NullMarked
package io.deltafeed.publisher.admin;

import org.jspecify.annotations.NullMarked;
