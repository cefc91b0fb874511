package io.deltafeed.config;

import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in the environment variables and the files that a setting refers to. What they hold is never expanded again. */
record References(Source source, Setting setting) {
    private static final Pattern REFERENCE =
            Pattern.compile("\\$\\$\\{|" + ReferencedFiles.REFERENCE + "|\\$\\{(?:(\\w+)(?::-([^}]*))?})?");
    private static final int PATH = 1;
    private static final int VARIABLE = 2;
    private static final int FALLBACK = 3;

    private static final Pattern QUOTES_CLOSED =
            Pattern.compile("(?:[^\"']|\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+')*+");

    String fill(String written) {
        return fill(written, this::valueOf);
    }

    /** A file's content that stands between quotes is escaped, as Kafka's parser of JAAS lines expects. */
    String fillJaas(String written) {
        return fill(written, reference -> {
            String value = valueOf(reference);
            boolean isQuotedFile = reference.group(PATH) != null
                    && !QUOTES_CLOSED
                            .matcher(written)
                            .region(0, reference.start())
                            .matches();
            return isQuotedFile ? value.replaceAll("[\\\\\"']", "\\\\$0").replace("\n", "\\n") : value;
        });
    }

    private static String fill(String written, Function<MatchResult, String> values) {
        return REFERENCE
                .matcher(written)
                .replaceAll(reference -> Matcher.quoteReplacement(values.apply(reference)))
                .strip();
    }

    private String valueOf(MatchResult reference) {
        if (reference.group().equals("$${")) {
            return "${";
        } else if (reference.group(PATH) != null) {
            return contentOf(reference.group(PATH));
        } else if (reference.group(VARIABLE) != null) {
            return variable(reference.group(VARIABLE), reference.group(FALLBACK));
        }
        throw setting.error("has a ${ that is neither ${NAME}, ${NAME:-default} nor ${file:PATH}."
                + " They cannot be nested. Write $${ for the characters ${");
    }

    private String contentOf(String path) {
        ReferencedFiles.Content content = source.files().get(path);
        if (content instanceof ReferencedFiles.Unusable unusable) {
            throw setting.error("needs the file " + path.strip() + ", which " + unusable.cause());
        }
        return ((ReferencedFiles.Text) content).secret().value();
    }

    private String variable(String name, @Nullable String fallback) {
        String value = source.variable(name);
        if (value != null && !value.isEmpty()) {
            return value;
        } else if (fallback != null) {
            return fallback;
        }
        throw setting.error(
                "needs the environment variable " + name + ", which is " + (value == null ? "not set" : "empty"));
    }
}
