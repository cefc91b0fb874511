package io.deltafeed.storage;

/**
 * A file or folder in storage, in one canonical spelling, so that equal places are equal values.
 *
 * @param scheme {@code file}, {@code s3}, {@code abfss} or {@code gs}
 * @param authority the bucket, {@code container@host} on Azure, or empty on a local disk
 * @param path decoded segments joined by slashes, with none at either end and no {@code .} or {@code ..}
 */
public record Location(String scheme, String authority, String path) {
    /** The entry of this folder with a plain, decoded name. */
    public Location child(String name) {
        return new Location(scheme, authority, path.isEmpty() ? name : path + "/" + name);
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    @Override
    public String toString() {
        return scheme + "://" + authority + "/" + path;
    }
}
