package io.deltafeed.storage;

import java.util.Random;
import java.util.StringJoiner;

public final class RandomPaths {
    private static final int[] CHARACTERS = "abcXYZ019-._~ +%=&?#:;@$,!*'()[]{}<>|^`\"\\\téß日本\uD83D\uDE00"
            .codePoints()
            .toArray();

    private RandomPaths() {}

    /** A canonical path of one to four segments. */
    public static String next(Random random) {
        StringJoiner path = new StringJoiner("/");
        for (int segments = 1 + random.nextInt(4); segments > 0; segments--) {
            StringBuilder segment = new StringBuilder();
            random.ints(1 + random.nextInt(12), 0, CHARACTERS.length)
                    .forEach(index -> segment.appendCodePoint(CHARACTERS[index]));
            path.add(segment.toString().matches("\\.\\.?") ? "dots" : segment);
        }
        return path.toString();
    }
}
