package io.deltafeed.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.TableName;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.codec.digest.DigestUtils;

/** Gives found tables names after their folders, which the configuration and clients accept. */
final class TableNames {
    static final String SHARE = "lake";

    private static final String DEFAULT_SCHEMA = "default";
    /** Two of them, and the rest of a topic's name, fit in Kafka's 249 characters. */
    private static final int MAX_LENGTH = 100;

    private final Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> schemas = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The folders between the searched location and the table make its schema. */
    TableName next(List<String> parents, String folder) {
        // Hive and Spark keep a database in a folder called NAME.db.
        String spelling = plain(String.join("_", parents).replaceFirst("\\.db$", ""), DEFAULT_SCHEMA);
        String schema = schemas.computeIfAbsent(spelling, first -> first);
        String wanted = plain(folder, "table");
        String table = wanted;
        // Joined by an underscore, since Kafka takes a.b_c and a_b.c for one topic.
        for (int number = 2; !taken.add(schema + "_" + table); number++) {
            table = wanted + "_" + number;
        }
        return new TableName(SHARE, schema, table);
    }

    /** A topic for a table whose name Kafka refuses, because it goes beyond ASCII. */
    static Optional<String> ownTopic(TableName name) {
        String ascii = ascii(name.toString());
        byte[] digest = DigestUtils.sha256(name.toString().getBytes(UTF_8));
        return ascii.equals(name.toString())
                ? Optional.empty()
                : Optional.of("deltafeed." + ascii + "-" + HexFormat.of().formatHex(digest, 0, 4));
    }

    /** Letters lose their accents, and other scripts are dropped. */
    static String ascii(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFD).replaceAll("\\P{ASCII}", "");
    }

    private static String plain(String text, String fallback) {
        String name = Normalizer.normalize(text, Normalizer.Form.NFC).replaceAll("[^\\p{L}\\p{M}\\p{N}_-]+", "_");
        return name.matches("[_-]*") ? fallback : name.replaceFirst("(.{" + MAX_LENGTH + "}).+", "$1");
    }
}
