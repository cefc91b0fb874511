/** What every store implements or uses, be it a disk or a cloud. */
@NullMarked
package io.deltafeed.storage.spi;

import org.jspecify.annotations.NullMarked;
