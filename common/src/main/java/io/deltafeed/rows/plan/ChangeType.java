package io.deltafeed.rows.plan;

import java.util.List;
import java.util.Locale;

/** What happened to a row. */
public enum ChangeType {
    INSERT(false, true),
    DELETE(true, false),
    UPDATE_PREIMAGE(true, false),
    UPDATE_POSTIMAGE(false, true),
    /** A row of a snapshot. */
    SNAPSHOT(false, true),
    /** The old and the new row of one key, once they are paired. */
    UPDATE(true, true);

    /** The values of {@code _change_type}. */
    public static final List<ChangeType> STORED = List.of(INSERT, DELETE, UPDATE_PREIMAGE, UPDATE_POSTIMAGE);

    private final boolean hasBefore;
    private final boolean hasAfter;

    ChangeType(boolean hasBefore, boolean hasAfter) {
        this.hasBefore = hasBefore;
        this.hasAfter = hasAfter;
    }

    public boolean hasBefore() {
        return hasBefore;
    }

    public boolean hasAfter() {
        return hasAfter;
    }

    /** The {@code op} of Debezium's envelope. */
    public String operation() {
        return switch (this) {
            case INSERT, UPDATE_POSTIMAGE -> "c";
            case DELETE, UPDATE_PREIMAGE -> "d";
            case UPDATE -> "u";
            case SNAPSHOT -> "r";
        };
    }

    /** The {@code _change_type} of a flat event, which has only the newer row. */
    public String flatText() {
        return (this == UPDATE ? UPDATE_POSTIMAGE : this == SNAPSHOT ? INSERT : this).text();
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}
