package io.deltafeed.remote;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Optional;

/**
 * A service that deltafeed calls, as its failures name it.
 *
 * @param kind such as "schema registry"
 * @param section the key of the configuration under which its {@code caFile} stands
 * @param caFile PEM certificates to trust in place of the JDK's
 * @param unavailable the code of a failure that may pass
 * @param denied the code of one that the operator must mend
 */
public record Peer(
        String kind, URI url, String section, Optional<Path> caFile, ErrorCode unavailable, ErrorCode denied) {

    DeltafeedException away(String reason) {
        return unavailable.error("The " + kind + " at " + url + " cannot be reached" + route() + ": " + reason + ".");
    }

    DeltafeedException refusedByProxy() {
        return denied.error(
                "The " + kind + " at " + url + " cannot be reached" + route() + ", which " + Proxies.REFUSED_LOGIN);
    }

    private String route() {
        return Proxies.ofProcess()
                .serverFor(url)
                .map(proxy -> " through the proxy at " + proxy)
                .orElse("");
    }

    DeltafeedException untrusted() {
        return denied.error("The certificate of the " + kind + " at " + url
                + " is not trusted, or is for another host. Name its authority's PEM file in " + section + ".caFile.");
    }

    /** Empty for those of the JDK. */
    List<Certificate> authorities() {
        return caFile.map(this::certificatesIn).orElse(List.of());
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
