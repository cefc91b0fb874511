/** Local disks and object stores behind one small interface, and signed URLs for their files. */
@NullMarked
package io.deltafeed.storage;

import org.jspecify.annotations.NullMarked;
