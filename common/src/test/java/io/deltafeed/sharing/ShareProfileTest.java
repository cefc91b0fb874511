package io.deltafeed.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShareProfileTest {
    private static final String PROFILE = """
            {
              "shareCredentialsVersion": 1,
              "endpoint": "https://sharing.example.com/delta-sharing/",
              "bearerToken": "QZXTOKEN",
              "expirationTime": "9999-12-31T23:59:59.999Z"
            }
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileAsAnEditorSavesItIsTheSameProfile(String charset) throws IOException {
        String saved = "\uFEFF"
                + PROFILE.replace("\n", "\r\n")
                        .replace("QZXTOKEN", " QZXTOKEN\\n")
                        .replace(": 1", ": \"1\"");
        ShareProfile profile = read(saved.getBytes(Charset.forName(charset)));
        assertThat(profile).isEqualTo(read(PROFILE.getBytes(UTF_8))).asString().doesNotContain("QZX");
        assertThat(profile.endpoint()).hasToString("https://sharing.example.com/delta-sharing");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"QZXTOKEN\"|QZXTOKEN|is not valid JSON, near line 4",
                "(?s).*||has no shareCredentialsVersion",
                ": 1|: 3|other than 1 or 2",
                ": 1|: 2, \"type\": \"basic\"|a type other than",
                ": 1|: 2, \"type\": \"oauth_client_credentials\"|has no tokenEndpoint",
                "bearerToken|token|has no bearerToken",
                "QZXTOKEN|QZX\u00e9|not printable ASCII",
                "https://|https://me:QZX@|has no login in it",
                "https://|file:///|starts with https://",
                "sharing/|sharing?QZX|has a ? in its endpoint",
                "9999|QZX|is no time"
            })
    void aMistakeIsNamedAndNotQuoted(String pattern, String replacement, String complaint) {
        byte[] mistaken = PROFILE.replaceFirst(pattern, replacement == null ? "" : replacement)
                .getBytes(UTF_8);
        assertThatThrownBy(() -> read(mistaken))
                .hasMessageContaining(complaint)
                .hasMessageNotContaining("QZX")
                .hasNoCause();
    }

    private ShareProfile read(byte[] content) throws IOException {
        return ShareProfile.read(Files.write(folder.resolve("partner.share"), content));
    }
}
