package io.deltafeed.storage;

public final class Urls {
    private Urls() {}

    public static String parameter(String url, String name) {
        return url.replaceFirst(".*[?&]" + name + "=([^&]*).*", "$1");
    }
}
