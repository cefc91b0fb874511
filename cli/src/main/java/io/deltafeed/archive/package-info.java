/** Makes the class-data archive with which the launcher and the image start quickly. */
@NullMarked
package io.deltafeed.archive;

import org.jspecify.annotations.NullMarked;
