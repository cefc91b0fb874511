/** Amazon S3, and servers like it. */
@NullMarked
package io.deltafeed.storage.s3;

import org.jspecify.annotations.NullMarked;
