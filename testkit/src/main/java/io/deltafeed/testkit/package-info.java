/** Fixtures for the tests of every module. */
@NullMarked
package io.deltafeed.testkit;

import org.jspecify.annotations.NullMarked;
