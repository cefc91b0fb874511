package io.deltafeed.server.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.util.FileSystemUtils;

/** A certificate for trials. The JDK has no API that makes one, but it has {@code keytool}. */
final class SelfSigned {
    /** No secret: the store lies in a private folder, and only until it has been read. */
    private static final String PASSWORD = "deltafeed";

    private SelfSigned() {}

    static SslBundle create(String host) {
        try {
            Path folder = Files.createTempDirectory("deltafeed-tls");
            try {
                Path store = folder.resolve("store.p12");
                runKeytool(store, host);
                KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
                return SslBundle.of(SslStoreBundle.of(keys, PASSWORD, null), SslBundleKey.of(PASSWORD));
            } finally {
                FileSystemUtils.deleteRecursively(folder);
            }
        } catch (IOException | GeneralSecurityException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "Cannot make a self-signed certificate: " + e.getMessage()
                            + ". Give 'ssl' a certificateFile and a certificateKeyFile instead.",
                    e);
        }
    }

    private static void runKeytool(Path store, String host) throws IOException {
        String names = "dns:localhost,ip:127.0.0.1," + (host.matches("[\\d.]+|.*:.*") ? "ip:" : "dns:") + host;
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-validity",
                        "365",
                        "-dname",
                        "CN=deltafeed",
                        "-ext",
                        "san=" + names,
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        PASSWORD)
                .redirectErrorStream(true)
                .start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        if (keytool.onExit().join().exitValue() != 0) {
            throw new IOException(output.strip());
        }
    }
}
