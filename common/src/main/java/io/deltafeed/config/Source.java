package io.deltafeed.config;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.HeapPlan;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.resolver.Resolver;

/** The file that settings come from. SnakeYAML's own messages quote the text, secrets too, so none is passed on. */
final class Source {

    private static final String QUOTE_IT = "Put a value in quotes if it has ${...}, \": \" or a symbol at its start";
    private static final Pattern NO_BREAK_SPACE = Pattern.compile("[ -]*+(?:[\\w.-]++:)?\\xA0");

    private final Path file;
    private final Map<String, String> environment;
    private final ReferencedFiles files;
    private final BiFunction<Integer, String, DeltafeedException> errors;

    Source(Path file, Map<String, String> environment) {
        this(
                file,
                environment,
                (line, cause) -> ErrorCode.INVALID_CONFIGURATION.error(file + ", line " + line + ": " + cause));
    }

    /** @param errors is given a line and a cause */
    Source(Path file, Map<String, String> environment, BiFunction<Integer, String, DeltafeedException> errors) {
        this.errors = errors;
        this.file = file;
        this.environment = environment;
        this.files = new ReferencedFiles(file);
    }

    Setting parse(String yaml) {
        try {
            Node root = compose(yaml);
            if (root == null) {
                throw error(1, "the file is empty");
            }
            return new Setting(this, "the file", 1, root);
        } catch (MarkedYAMLException e) {
            throw syntaxError(e, yaml);
        } catch (ReaderException e) {
            int at = yaml.indexOf(e.getCodePoint());
            throw error(
                    (int) yaml.substring(0, at + 1).lines().count(),
                    "the control character U+%04X is not allowed. Save the file as UTF-8 text"
                            .formatted(e.getCodePoint()));
        } catch (YAMLException e) {
            throw error(
                    1,
                    "the file is nested more than 50 deep, or has more than " + HeapPlan.MAX_CONFIG_BYTES
                            + " characters");
        }
    }

    /** Null for a file without settings. It lets SnakeYAML's exceptions through, which must not be shown. */
    @Nullable
    Node compose(String yaml) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(HeapPlan.MAX_CONFIG_BYTES);
        // Nodes are shared, not copied, and thousands of tables may use one anchor.
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        return new Composer(new SizeLimits(yaml, options, this), new Resolver(), options).getSingleNode();
    }

    static int lineOf(MarkedYAMLException e) {
        String context = Objects.requireNonNullElse(e.getContext(), "");
        // What was left open shows only further down, so the line that opened it is the one to mend.
        boolean leftOpen = context.contains("quoted scalar") || context.contains("simple key");
        Mark mark = leftOpen || e.getProblemMark() == null ? e.getContextMark() : e.getProblemMark();
        return mark == null ? 1 : mark.getLine() + 1;
    }

    private DeltafeedException syntaxError(MarkedYAMLException e, String yaml) {
        String problem = Objects.requireNonNullElse(e.getProblem(), "");
        String context = Objects.requireNonNullElse(e.getContext(), "");
        int line = lineOf(e);
        // The parser stumbles over what a web page leaves in copied text only later, and gives another reason.
        Iterator<String> lines = yaml.lines().iterator();
        for (int number = 1; number <= line && lines.hasNext(); number++) {
            String text = lines.next();
            if (text.startsWith("```")) {
                return notYaml(number, "it is the fence of a Markdown code block. Remove it");
            } else if (NO_BREAK_SPACE.matcher(text).lookingAt()) {
                return notYaml(number, "it has a no-break space (U+00A0). Type a plain space there");
            }
        }
        return notYaml(line, cause(problem, context));
    }

    private DeltafeedException notYaml(int line, String cause) {
        return error(line, "this is not valid YAML: " + cause);
    }

    private static String cause(String problem, String context) {
        if (problem.contains("(TAB)")) {
            return "it has a tab. Use spaces";
        } else if (problem.contains("undefined alias")) {
            return "no anchor has the name after *. " + QUOTE_IT;
        } else if (problem.contains("another document")) {
            return "a second document starts here. Remove the ---";
        } else if (problem.contains("escape") || context.contains("double-quoted")) {
            return "a backslash in double quotes starts an escape. Use single quotes";
        } else if (context.contains("quoted scalar")) {
            return "a quote is not closed";
        } else if (context.contains("simple key")) {
            return "a key needs a colon and a space after it";
        } else if (context.contains("flow")) {
            return "a comma or a closing bracket is missing. " + QUOTE_IT;
        }
        return "check the indentation, and the space after each colon. " + QUOTE_IT;
    }

    @Nullable
    String variable(String name) {
        return environment.get(name);
    }

    ReferencedFiles files() {
        return files;
    }

    Path resolve(String path) {
        return resolve(file, path);
    }

    static Path resolve(Path file, String path) {
        String expanded = path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path;
        return file.toAbsolutePath().resolveSibling(expanded).normalize();
    }

    DeltafeedException error(int line, String cause) {
        return errors.apply(line, cause);
    }
}
