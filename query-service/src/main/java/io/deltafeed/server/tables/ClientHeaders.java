package io.deltafeed.server.tables;

import io.deltafeed.changes.Capabilities;
import io.deltafeed.core.LineFormat;
import io.deltafeed.lines.FileIdScheme;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Refusal;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * What a request's headers say of how to answer it.
 *
 * @param ids null for the format's own
 */
record ClientHeaders(
        Capabilities capabilities,
        boolean wantsEndStreamAction,
        @Nullable FileIdScheme ids) {
    static final String CAPABILITIES = "delta-sharing-capabilities";
    static final String FILE_ID_HASH = "fileidhash";

    static ClientHeaders of(Exchange exchange) {
        Map<String, Set<String>> said = new HashMap<>();
        String header = Objects.requireNonNullElse(exchange.header(CAPABILITIES), "");
        for (String capability : StringUtils.tokenizeToStringArray(header.toLowerCase(Locale.ROOT), ";")) {
            String[] keyAndValues = capability.split("=", 2);
            if (keyAndValues.length == 2) {
                said.computeIfAbsent(keyAndValues[0].strip(), key -> new TreeSet<>())
                        .addAll(Arrays.asList(StringUtils.tokenizeToStringArray(keyAndValues[1], ",")));
            }
        }
        Set<LineFormat> formats = EnumSet.allOf(LineFormat.class);
        formats.removeIf(format ->
                !said.getOrDefault("responseformat", Set.of("parquet")).contains(spelling(format)));
        return new ClientHeaders(
                new Capabilities(formats, said.getOrDefault("readerfeatures", Set.of())),
                said.getOrDefault("includeendstreamaction", Set.of()).contains("true"),
                idScheme(exchange.header(FILE_ID_HASH)));
    }

    private static @Nullable FileIdScheme idScheme(@Nullable String header) {
        if (header == null) {
            return null;
        }
        return Arrays.stream(FileIdScheme.values())
                .filter(scheme -> scheme.name().equalsIgnoreCase(header))
                .findFirst()
                .orElseThrow(() -> Refusal.invalid("The fileidhash header must be parquet or delta."));
    }

    FileIdScheme idsIn(LineFormat format) {
        return ids != null ? ids : FileIdScheme.of(format);
    }

    /** The same on every replica, which the order of a set is not. */
    String tokenScope() {
        return new TreeSet<>(capabilities.formats()) + " " + new TreeSet<>(capabilities.readerFeatures()) + " " + ids;
    }

    /** Python compares these in lower case. */
    static String spelling(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
