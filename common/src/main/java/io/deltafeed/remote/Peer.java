package io.deltafeed.remote;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * A service that deltafeed calls, as its failures name it.
 *
 * @param kind such as "schema registry"
 * @param section the key of the configuration under which its {@code caFile} stands
 * @param caFile PEM certificates to trust
 * @param trustsJdkToo whether the JDK's authorities count beside those of that file
 * @param unavailable the code of a failure that may pass
 * @param denied the code of one that the operator must mend
 */
public record Peer(
        String kind,
        URI url,
        String section,
        Optional<Path> caFile,
        boolean trustsJdkToo,
        ErrorCode unavailable,
        ErrorCode denied) {
    public Peer(String kind, URI url, String section, Optional<Path> caFile, ErrorCode unavailable, ErrorCode denied) {
        this(kind, url, section, caFile, false, unavailable, denied);
    }

    /** Another service that is reached under the same settings. */
    public Peer beside(String otherKind, URI otherUrl) {
        return new Peer(otherKind, otherUrl, section, caFile, trustsJdkToo, unavailable, denied);
    }

    /** Names the cause of a request that got no whole answer. The failure is not attached, since it may quote a signed URL. */
    public DeltafeedException unanswered(Throwable failure) {
        if (Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause ->
                        cause instanceof CertificateException || cause instanceof SSLPeerUnverifiedException)) {
            return untrusted();
        } else if (failure instanceof InterruptedIOException) {
            return away("it has not answered in time");
        } else if (failure instanceof UnknownHostException) {
            return away("its name is not found");
        }
        boolean isOfTls = failure instanceof SSLException && !(failure.getCause() instanceof IOException);
        return away(isOfTls ? "it does not speak TLS" : "no connection can be made, or it was broken off");
    }

    public DeltafeedException away(String reason) {
        return unavailable.error("The " + kind + " at " + url + " cannot be reached" + route() + ": " + reason + ".");
    }

    public DeltafeedException refusedByProxy() {
        return denied.error(
                "The " + kind + " at " + url + " cannot be reached" + route() + ", which " + Proxies.REFUSED_LOGIN);
    }

    private String route() {
        return Proxies.ofProcess()
                .serverFor(url)
                .map(proxy -> " through the proxy at " + proxy)
                .orElse("");
    }

    private DeltafeedException untrusted() {
        return denied.error("The certificate of the " + kind + " at " + url
                + " is not trusted, or is for another host. Name its authority's PEM file in " + section + ".caFile.");
    }

    /** Empty for those of the JDK. */
    List<Certificate> authorities() {
        return caFile.map(file -> Stream.concat(
                                certificatesIn(file).stream(), trustsJdkToo ? Trust.ofJdk().stream() : Stream.empty())
                        .toList())
                .orElse(List.of());
    }

    private List<Certificate> certificatesIn(Path file) {
        try (InputStream pem = Files.newInputStream(file)) {
            List<Certificate> found =
                    List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(pem));
            if (found.isEmpty()) {
                throw new CertificateException();
            }
            return found;
        } catch (IOException | CertificateException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    section + ".caFile, " + file + ", cannot be read, or holds no PEM certificate.", e);
        }
    }
}
