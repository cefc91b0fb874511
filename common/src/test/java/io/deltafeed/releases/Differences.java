package io.deltafeed.releases;

import java.util.ArrayList;
import java.util.List;

/** Where this build's events differ from a release's on purpose. The changelog tells users of each. */
final class Differences {
    private Differences() {}

    /** What a release's recording would be with those differences. */
    static List<String> applyTo(List<String> released) {
        return withDeletesFirst(released);
    }

    /** A paired version sends its deletes first, and its positions say which of the two passes they are in. */
    private static List<String> withDeletesFirst(List<String> released) {
        List<String> lines = new ArrayList<>();
        List<String> secondPass = new ArrayList<>();
        for (String line : released) {
            if (!line.contains("\t{\"byKey\":true") || line.contains("\"pass\":")) {
                lines.addAll(secondPass);
                secondPass.clear();
                lines.add(line);
            } else if (line.contains("\ttombstone\t")) {
                lines.add(inPass("DELETES", line));
            } else {
                secondPass.add(inPass("REST", line));
            }
        }
        lines.addAll(secondPass);
        return lines;
    }

    private static String inPass(String pass, String line) {
        return line.substring(0, line.length() - 1) + ",\"pass\":\"" + pass + "\"}";
    }
}
