package io.deltafeed.remote;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.http.Header;
import org.apache.http.HttpEntity;
import org.apache.http.client.methods.CloseableHttpResponse;

/** An answer whose body is still to be read. Closing it before the body's end drops the connection. */
public final class StreamedReply implements AutoCloseable {
    private static final int SHORT_REST_BYTES = 32 << 10;

    private final CloseableHttpResponse response;
    private final Reach reach;
    private final Future<?> deadline;

    StreamedReply(CloseableHttpResponse response, Reach reach, Future<?> deadline) {
        this.response = response;
        this.reach = reach;
        this.deadline = deadline;
    }

    public int status() {
        return response.getStatusLine().getStatusCode();
    }

    public Optional<String> header(String name) {
        return Optional.ofNullable(response.getFirstHeader(name)).map(Header::getValue);
    }

    /** That of the address which has answered. */
    public Reach reach() {
        return reach;
    }

    public boolean isCompressed() {
        return header("Content-Encoding").filter("gzip"::equalsIgnoreCase).isPresent();
    }

    /** Whether reading a body that was cut short fails. Otherwise the body just ends where the connection does. */
    public boolean showsCuts() {
        HttpEntity entity = response.getEntity();
        return entity == null || entity.isChunked() || entity.getContentLength() >= 0 || isCompressed();
    }

    /** Gives the body, decompressed. It may be called once. */
    public InputStream body() throws IOException {
        HttpEntity entity = response.getEntity();
        if (entity == null || entity.getContentLength() == 0) {
            return InputStream.nullInputStream();
        }
        return isCompressed() ? new GZIPInputStream(entity.getContent(), 16 << 10) : entity.getContent();
    }

    /** Reads the rest of the body if that is short, so that the connection can be used again. */
    public void skipShortRest() {
        try {
            HttpEntity entity = response.getEntity();
            IOUtils.skip(entity == null ? InputStream.nullInputStream() : entity.getContent(), SHORT_REST_BYTES);
        } catch (IOException e) {
            // All that was wanted has arrived, so only the connection is lost.
        }
    }

    @Override
    public void close() {
        deadline.cancel(false);
        IOUtils.closeQuietly(response);
    }
}
