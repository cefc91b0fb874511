package io.deltafeed.publisher.status;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the commands in a message, for an operator to paste. */
final class OfferedCommands {
    private OfferedCommands() {}

    /**
     * The commands that a message about that table names. A message may quote the table's log, so only the forms that
     * deltafeed itself writes are taken: they hold nothing that a shell would act on.
     */
    static List<String> in(String message, String table) {
        Pattern command = Pattern.compile("deltafeed checkpoint (?:move|reset) " + Pattern.quote(Remedy.quote(table))
                + "(?= --|\\.? |\\.?$)(?: --(?:to|only) \\w+)*"
                + "|kafka-(?:configs|acls)\\.sh(?: --[a-z-]+(?: (?!--)[\\w.:=-]*\\w)?)+");
        return command.matcher(message)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }
}
