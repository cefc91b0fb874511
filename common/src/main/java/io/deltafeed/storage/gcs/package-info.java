/** Google Cloud Storage. */
@NullMarked
package io.deltafeed.storage.gcs;

import org.jspecify.annotations.NullMarked;
