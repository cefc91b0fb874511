package io.deltafeed.rows.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.codec.digest.HmacAlgorithms.HMAC_SHA_256;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.Random;
import org.apache.commons.codec.digest.HmacUtils;
import org.junit.jupiter.api.Test;

class KeyedHashTest {
    @Test
    void isTheJdksHmacForKeysAndValuesOfEveryLength() {
        Random random = new Random(1);
        for (int length = 1; length < 200; length++) {
            byte[] key = new byte[length];
            byte[] value = new byte[random.nextInt(200)];
            random.nextBytes(key);
            random.nextBytes(value);
            byte[] hex = new byte[KeyedHash.HEX_BYTES];

            new KeyedHash(key).write(value, value.length, hex, 0);

            assertThat(new String(hex, UTF_8))
                    .isEqualTo(HexFormat.of()
                            .formatHex(HmacUtils.getInitializedMac(HMAC_SHA_256, key)
                                    .doFinal(value)));
        }
    }
}
