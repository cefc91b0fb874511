/** Folders on a local disk, and the URLs under which deltafeed serves their files. */
@NullMarked
package io.deltafeed.storage.local;

import org.jspecify.annotations.NullMarked;
