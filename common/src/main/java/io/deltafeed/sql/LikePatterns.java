package io.deltafeed.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;

/** Turns the patterns of {@code LIKE} into regular expressions. */
final class LikePatterns {
    private LikePatterns() {}

    /**
     * Each stretch between two {@code %} is matched at its first place and never tried again, so that no pattern takes
     * more time than its length times the text's.
     */
    static String toRegex(String pattern, int escape) {
        List<StringBuilder> stretches = new ArrayList<>(List.of(new StringBuilder()));
        for (PrimitiveIterator.OfInt characters = pattern.codePoints().iterator(); characters.hasNext(); ) {
            int character = characters.nextInt();
            StringBuilder stretch = stretches.get(stretches.size() - 1);
            if (character == escape) {
                int escaped = characters.hasNext() ? characters.nextInt() : -1;
                if (escaped != '%' && escaped != '_' && escaped != escape) {
                    throw new IllegalArgumentException(
                            "has a LIKE pattern whose escape character is not followed by %, _ or itself");
                }
                stretch.append(literal(escaped));
            } else if (character == '%') {
                stretches.add(new StringBuilder());
            } else {
                stretch.append(character == '_' ? "." : literal(character));
            }
        }
        StringBuilder regex = new StringBuilder("(?s)").append(stretches.get(0));
        for (int i = 1; i < stretches.size(); i++) {
            regex.append(i < stretches.size() - 1 ? "(?>.*?" + stretches.get(i) + ")" : ".*" + stretches.get(i));
        }
        return regex.toString();
    }

    private static String literal(int character) {
        return "\\x{" + Integer.toHexString(character) + "}";
    }
}
