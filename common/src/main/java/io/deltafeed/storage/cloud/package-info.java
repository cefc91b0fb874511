/** What the clouds share, including S3's protocol and signatures, which Google uses too. */
@NullMarked
package io.deltafeed.storage.cloud;

import org.jspecify.annotations.NullMarked;
