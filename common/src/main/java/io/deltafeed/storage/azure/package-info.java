/** Azure Blob Storage and Data Lake Storage. */
@NullMarked
package io.deltafeed.storage.azure;

import org.jspecify.annotations.NullMarked;
