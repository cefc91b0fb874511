package io.deltafeed.storage;

/** Makes URLs that read files without credentials, all with one expiry. Cheap for each URL, and thread-safe. */
public interface UrlSigner {
    String sign(Location file);

    /** Never later than the end of the credentials that sign. */
    long expiresAtMillis();
}
