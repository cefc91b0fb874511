package io.deltafeed.server.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.TlsConfig.PemFiles;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;

/** What a certificate's files held at one moment. */
record PemText(PemFiles files, String certificate, Secret key, Optional<Secret> password) {
    static PemText read(PemFiles files) {
        return new PemText(
                files,
                read(files.certificate()),
                new Secret(read(files.key())),
                files.keyPassword().map(file -> new Secret(read(file).replaceFirst("[\r\n]+$", ""))));
    }

    SslBundle toBundle() {
        List<X509Certificate> chain = chain();
        PrivateKey privateKey = privateKey();
        // Between the two writes of a renewal they do not match, and every handshake would fail.
        if (!belongTogether(chain.get(0).getPublicKey(), privateKey)) {
            throw unusable(files.key(), "it is not the key of the first certificate in " + files.certificate());
        }
        return SslBundle.of(new PemSslStoreBundle(PemSslStore.of(chain, privateKey), null));
    }

    private List<X509Certificate> chain() {
        try {
            return PemContent.of(certificate).getCertificates();
        } catch (IllegalStateException e) {
            throw unusable(files.certificate(), "it holds no certificate in PEM format");
        }
    }

    private PrivateKey privateKey() {
        try {
            return Optional.ofNullable(PemContent.of(key.value())
                            .getPrivateKey(password.map(Secret::value).orElse(null)))
                    .orElseThrow(IllegalStateException::new);
        } catch (IllegalStateException e) {
            throw unusable(
                    files.key(), "it holds no private key in PEM format, or certificatePasswordFile does not open it");
        }
    }

    private static boolean belongTogether(PublicKey publicKey, PrivateKey privateKey) {
        try {
            Signature signature = Signature.getInstance(
                    switch (publicKey.getAlgorithm()) {
                        case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                        case "EC" -> "SHA256withECDSA";
                        default -> publicKey.getAlgorithm();
                    });
            signature.initSign(privateKey);
            byte[] signed = signature.sign();
            signature.initVerify(publicKey);
            return signature.verify(signed);
        } catch (GeneralSecurityException ofDifferentKinds) {
            return false;
        }
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw unusable(file, "it is missing, or this user may not read it");
        }
    }

    private static DeltafeedException unusable(Path file, String cause) {
        return ErrorCode.INVALID_CONFIGURATION.error("Cannot use " + file + " for 'ssl': " + cause + ".");
    }
}
