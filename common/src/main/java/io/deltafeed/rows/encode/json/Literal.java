package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Words;
import java.util.Arrays;

/** A short text that each row repeats. Writing it as words is quicker than a call that copies an array. */
final class Literal {
    private final long[] words;
    private final int lastLength;

    /** The text is not empty. */
    Literal(byte[] text) {
        this.words = new long[(text.length + Long.BYTES - 1) / Long.BYTES];
        Arrays.setAll(words, i -> Words.of(Arrays.copyOfRange(text, i * Long.BYTES, (i + 1) * Long.BYTES)));
        this.lastLength = text.length - (words.length - 1) * Long.BYTES;
    }

    JsonBytes write(JsonBytes out) {
        int last = words.length - 1;
        if (last > 0) {
            out.word(words[0], Long.BYTES);
        }
        for (int i = 1; i < last; i++) {
            out.word(words[i], Long.BYTES);
        }
        return out.word(words[last], lastLength);
    }
}
