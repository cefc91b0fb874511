package io.deltafeed.storage.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.storage.Location;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UriPaths;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.protocols.query.unmarshall.XmlDomParser;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;
import software.amazon.awssdk.utils.DateUtils;

/** S3's {@code ListObjectsV2}. An answer that is not a whole page fails, since a short listing would hide commits. */
final class S3Listings {
    private S3Listings() {}

    /** See {@link Bucket#list}. */
    static Bucket.Page page(ObjectRequests requests, Bucket.Listing listing, @Nullable String pageToken) {
        Location folder = listing.folder();
        String prefix = UriPaths.prefixOf(folder.path());
        SdkHttpRequest.Builder request = requests.aboutBucket(Map.of(
                "list-type", "2", "prefix", prefix + listing.namePrefix(), "delimiter", "/", "encoding-type", "url"));
        listing.pageSize().ifPresent(size -> request.putRawQueryParameter("max-keys", Integer.toString(size)));
        if (pageToken != null) {
            request.putRawQueryParameter("continuation-token", pageToken);
        } else if (!listing.afterName().isEmpty()) {
            request.putRawQueryParameter("start-after", prefix + listing.afterName());
        }
        return requests.send(request, folder, Set.of(), response -> {
                    try (InputStream body = response.body()) {
                        return pageOf(XmlDomParser.parse(new ByteArrayInputStream(body.readAllBytes())));
                    } catch (SdkClientException | IllegalArgumentException | DateTimeException e) {
                        throw StorageErrors.unavailable(folder, "its answer is not a whole page of a listing", e);
                    }
                })
                .orElseThrow();
    }

    private static Bucket.Page pageOf(XmlElement answer) {
        String nextToken = textOf(answer, "NextContinuationToken");
        if (!answer.elementName().startsWith("ListBucket")
                || (nextToken.isEmpty() && textOf(answer, "IsTruncated").equals("true"))) {
            throw new IllegalArgumentException("The answer is of another request than ListObjectsV2.");
        }
        // Some servers ignore the wish for encoded keys.
        UnaryOperator<String> decode =
                textOf(answer, "EncodingType").equals("url") ? key -> URLDecoder.decode(key, UTF_8) : key -> key;
        return new Bucket.Page(
                answer.getElementsByName("Contents").stream()
                        .map(item -> new Bucket.Item(
                                decode.apply(textOf(item, "Key")),
                                Long.parseLong(textOf(item, "Size")),
                                DateUtils.parseIso8601Date(textOf(item, "LastModified"))
                                        .toEpochMilli(),
                                Bucket.tagOf(textOf(item, "ETag"))))
                        .toList(),
                answer.getElementsByName("CommonPrefixes").stream()
                        .map(folder -> decode.apply(textOf(folder, "Prefix")))
                        .toList(),
                nextToken);
    }

    private static String textOf(XmlElement parent, String child) {
        return parent.getOptionalElementByName(child)
                .map(XmlElement::textContent)
                .orElse("");
    }
}
