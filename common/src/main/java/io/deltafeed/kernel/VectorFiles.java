package io.deltafeed.kernel;

import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.core.ErrorCode;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** Where deletion vectors lie. */
public final class VectorFiles {
    private VectorFiles() {}

    /** The path of a vector that is not inline, in the form in which the log spells a data file's. */
    public static String path(DeletionVector vector) {
        String text = vector.pathOrInlineDv();
        if (vector.storageType().equals("p")) {
            return text;
        }
        try {
            int uuidStart = text.length() - Base85Codec.ENCODED_UUID_LENGTH;
            UUID uuid = Base85Codec.decodeUUID(text.substring(uuidStart));
            String folder = URLEncoder.encode(text.substring(0, uuidStart), StandardCharsets.UTF_8)
                    .replace("+", "%20");
            return (folder.isEmpty() ? "" : folder + "/") + "deletion_vector_" + uuid + ".bin";
        } catch (RuntimeException e) {
            throw ErrorCode.LOG_CORRUPT.error("The deletion vector '" + text + "' does not end in an encoded UUID.", e);
        }
    }
}
