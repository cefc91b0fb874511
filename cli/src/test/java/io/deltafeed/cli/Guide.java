package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** One section of a page of the manual, for a test that does what it says. */
public record Guide(String text) {
    /** The section ends at the next heading of any level. */
    public static Guide section(String page, String heading) {
        try {
            String[] parts =
                    Files.readString(Path.of("../docs", page)).split("(?m)^#+ " + Pattern.quote(heading) + "$");
            assertThat(parts).as("%s around the heading '%s'", page, heading).hasSize(2);
            return new Guide(parts[1].split("(?m)^#+ ", 2)[0]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first code block in that language. */
    public String block(String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)\n```")
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    /** The arguments of each {@code deltafeed} command in the shell block. */
    public List<String[]> commands() {
        return block("sh")
                .lines()
                .map(line -> line.replaceFirst("^deltafeed ", "").split(" "))
                .toList();
    }

    /** Of the first row of a table that holds those words. */
    String lastCellOfRow(String words) {
        return text.lines()
                .filter(line -> line.startsWith("|") && line.contains(words))
                .map(row -> row.replaceFirst(".*\\| (.*) \\|$", "$1"))
                .findFirst()
                .orElseThrow();
    }

    public Guide replace(String example, Object actual) {
        assertThat(text).contains(example);
        return new Guide(text.replace(example, actual.toString()));
    }
}
