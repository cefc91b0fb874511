package io.deltafeed.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Stands for a multiset of records. Order is left out because Spark keeps none. */
public record Fingerprint(long count, long sum) {
    public static final Fingerprint NONE = new Fingerprint(0, 0);

    /** The key, and the value as JSON, without the fields and signatures that depend on the time of sending. */
    public static final Hash EVENT = (key, value) -> mix(Arrays.hashCode(key), value == null ? 0 : json(value));

    /** An event's named values in any order. A null is as good as a missing field, and a decimal is the same as a number and as text. */
    public static final Hash EVENT_VALUES = (key, value) -> mix(values(key), values(value));

    public static final Hash LINE = (key, value) -> EVENT.of(null, value);
    public static final Hash KEY = (key, value) -> EVENT.of(key, null);

    private static final Pattern DECIMAL = Pattern.compile("-?\\d+\\.\\d+");
    private static final Set<String> TIMES = Set.of("ts_ms", "timestamp", "expirationTimestamp");

    public interface Hash {
        long of(byte @Nullable [] key, byte @Nullable [] value);
    }

    /** Of a response, which it closes. */
    public static Fingerprint ofLines(InputStream body) throws IOException {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(body, UTF_8), 1 << 16)) {
            Fingerprint all = NONE;
            for (String line; (line = lines.readLine()) != null; ) {
                all = all.plus(LINE.of(null, line.getBytes(UTF_8)));
            }
            return all;
        }
    }

    public Fingerprint plus(long hash) {
        return new Fingerprint(count + 1, sum + hash);
    }

    public void require(Fingerprint expected, String side) {
        if (!equals(expected)) {
            throw new IllegalStateException(side + " delivered other records: " + this + " in place of " + expected);
        }
    }

    public Fingerprint requireCount(long expected, String side) {
        if (count != expected) {
            throw new IllegalStateException(side + " delivered " + count + " records in place of " + expected);
        }
        return this;
    }

    private static long json(byte[] value) {
        long hash = 0;
        try (JsonParser in = JsonMapper.shared().createParser(value)) {
            for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
                if (token == JsonToken.PROPERTY_NAME && TIMES.contains(in.currentName())) {
                    in.nextToken();
                } else if (token == JsonToken.VALUE_NUMBER_FLOAT) {
                    hash = mix(hash, Double.doubleToLongBits(in.getDoubleValue()));
                } else {
                    hash = mix(hash, withoutSignature(in.getString()).hashCode());
                }
            }
        }
        return hash;
    }

    private static long values(byte @Nullable [] json) {
        return json == null ? 0 : values(JsonMapper.shared().readTree(json));
    }

    private static long values(JsonNode node) {
        if (node.isArray()) {
            return node.valueStream().mapToLong(Fingerprint::values).reduce(0, Fingerprint::mix);
        } else if (!node.isObject()) {
            String text = node.asString();
            return DECIMAL.matcher(text).matches()
                    ? Double.doubleToLongBits(Double.parseDouble(text))
                    : text.hashCode();
        }
        long sum = 0;
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (!field.getValue().isNull() && !TIMES.contains(field.getKey())) {
                sum += mix(field.getKey().hashCode(), values(field.getValue()));
            }
        }
        return sum;
    }

    private static String withoutSignature(String text) {
        int query = text.startsWith("http") ? text.indexOf('?') : -1;
        return query < 0 ? text : text.substring(0, query);
    }

    private static long mix(long hash, long value) {
        long product = (hash + value + 1) * 0x9E3779B97F4A7C15L;
        return product ^ (product >>> 29);
    }
}
