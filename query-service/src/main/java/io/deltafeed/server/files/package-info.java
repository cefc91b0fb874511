/** The route behind the signed URLs of local tables. */
@NullMarked
package io.deltafeed.server.files;

import org.jspecify.annotations.NullMarked;
