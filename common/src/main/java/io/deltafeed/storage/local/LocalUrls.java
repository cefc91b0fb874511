package io.deltafeed.storage.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.SigningKey;
import io.deltafeed.core.TableName;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.SignedFile;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.time.Instant;
import java.util.Base64;
import java.util.List;

/**
 * URLs of local files, which the query service answers: {@code <base>/files/<file>?sp=r&se=<expiry>&sig=<signature>}.
 * The query has the names of an Azure signature because delta-kernel-rs takes a URL as signed only by such a name.
 * {@code <file>} holds a path relative to a root, so it tells nothing of the server's folders.
 */
public final class LocalUrls {
    private static final String PURPOSE = "file";
    private static final String SEPARATOR = "\0";
    private static final Base64.Encoder URL_SAFE = Base64.getUrlEncoder().withoutPadding();

    private final String base;
    private final SigningKey key;

    public LocalUrls(String base, SigningKey key) {
        this.base = base.replaceAll("/+$", "") + "/files/";
        this.key = key;
    }

    public UrlSigner signer(TableName table, int rootIndex, Location root, UrlTerms terms) {
        String head = String.join(
                SEPARATOR, List.of(table.share(), table.schema(), table.table(), Integer.toString(rootIndex), ""));
        int rootLength = UriPaths.prefixOf(root.path()).length();
        String expiry = Long.toString(terms.end().getEpochSecond());
        return terms.signer(location -> {
            String file = URL_SAFE.encodeToString((head + location.path().substring(rootLength)).getBytes(UTF_8));
            return base + file + "?sp=r&se=" + expiry + "&sig=" + key.sign(PURPOSE, file + "?" + expiry);
        });
    }

    public SignedFile verify(String file, String expiry, String signature, Instant now) {
        if (!key.verifies(PURPOSE, file + "?" + expiry, signature)) {
            throw ErrorCode.INVALID_REQUEST.error("The URL's signature is not valid. Query the table for a new URL.");
        }
        if (now.getEpochSecond() >= Long.parseLong(expiry)) {
            throw ErrorCode.INVALID_REQUEST.error("The URL has expired. Query the table for a new one.");
        }
        String[] parts = new String(Base64.getUrlDecoder().decode(file), UTF_8).split(SEPARATOR, 5);
        return new SignedFile(new TableName(parts[0], parts[1], parts[2]), Integer.parseInt(parts[3]), parts[4]);
    }
}
