package io.deltafeed.rows.pairing;

/** Sorted images that are kept, and so can be read again. */
interface Run extends SortedImages {
    /** Goes back to the first image. Returns how many had been read. */
    long rewind();
}
