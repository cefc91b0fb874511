package io.deltafeed.core;

/** Why something failed. The names are stable: they appear in logs, metrics and status output. */
public enum ErrorCode {
    INVALID_CONFIGURATION(Fault.OPERATOR),
    INVALID_REQUEST(Fault.CALLER),
    /** The requested format, or the client's capabilities, cannot carry the table. */
    FORMAT_CANNOT_CARRY(Fault.CALLER),

    TABLE_NOT_FOUND(Fault.TABLE),
    FEED_OFF(Fault.TABLE),
    HISTORY_LOST(Fault.TABLE),
    COMMIT_MISSING(Fault.TABLE),
    LOG_CORRUPT(Fault.TABLE),
    UNKNOWN_READER_FEATURE(Fault.TABLE),
    PATH_OUTSIDE_TABLE(Fault.TABLE),
    FILE_MISSING(Fault.TABLE),
    FILE_CORRUPT(Fault.TABLE),
    KEY_COLUMN_MISSING(Fault.TABLE),
    TABLE_REPLACED(Fault.TABLE),

    STORAGE_DENIED(Fault.OPERATOR),
    STORAGE_UNAVAILABLE(Fault.TRANSIENT),
    /** A file was rewritten between listing it and reading it. */
    FILE_CHANGED(Fault.TRANSIENT),

    /** Going on from the stored position would repeat or lose records. */
    POSITION_UNSAFE(Fault.OPERATOR),
    CHECKPOINT_CORRUPT(Fault.OPERATOR),
    RECORD_TOO_LARGE(Fault.OPERATOR),
    TOPIC_UNUSABLE(Fault.OPERATOR),
    KAFKA_DENIED(Fault.OPERATOR),
    KAFKA_UNAVAILABLE(Fault.TRANSIENT),

    /** A fault of deltafeed itself, whose stack trace is in the log. */
    UNEXPECTED(Fault.OPERATOR),

    /** The table's log holds something larger or deeper than a stated limit. */
    LIMIT_EXCEEDED(Fault.TABLE),
    /** The folder for temporary files cannot be written to, or its disk is full. */
    SPILL_FAILED(Fault.OPERATOR),
    /** The table's policy names a column that the table lacks, or cannot be applied to its columns. */
    POLICY_MISMATCH(Fault.OPERATOR),
    /** The events' format, or the schema registry, cannot take the table's schema. */
    SCHEMA_REFUSED(Fault.OPERATOR),
    /** The schema registry refuses the login, or its address or certificate is not that of a registry. */
    REGISTRY_DENIED(Fault.OPERATOR),
    REGISTRY_UNAVAILABLE(Fault.TRANSIENT),
    /** The catalog refuses the login or the table, or its address or certificate is not that of a catalog. */
    CATALOG_DENIED(Fault.OPERATOR),
    CATALOG_UNAVAILABLE(Fault.TRANSIENT),
    /** The keys with which a recipient's token is verified cannot be had from its issuer. */
    ISSUER_UNAVAILABLE(Fault.TRANSIENT),
    /** Different rows have one key, so a mirror would keep only one of them. */
    DUPLICATE_KEY(Fault.TABLE),
    /** A recipient's other requests for rows hold its share of the temporary folder. */
    SPILL_SHARE_USED(Fault.TRANSIENT),
    /** The share that a table comes from refuses its token, or gives an answer that deltafeed may not use. */
    SHARE_DENIED(Fault.OPERATOR),
    SHARE_UNAVAILABLE(Fault.TRANSIENT);

    /** Who has to act before the same attempt can succeed. */
    public enum Fault {
        /** Whoever asked must ask differently. */
        CALLER,
        /** The table's files do not allow it. */
        TABLE,
        /** Whoever runs deltafeed must change a setting or a permission. */
        OPERATOR,
        /** Nobody: a retry may succeed. */
        TRANSIENT
    }

    private final Fault fault;

    ErrorCode(Fault fault) {
        this.fault = fault;
    }

    public Fault fault() {
        return fault;
    }

    /** Whether a version that was asked for is not in the log. */
    public boolean isVersionGone() {
        return this == HISTORY_LOST || this == COMMIT_MISSING;
    }

    public DeltafeedException error(String message) {
        return new DeltafeedException(this, message, null);
    }

    public DeltafeedException error(String message, Throwable cause) {
        return new DeltafeedException(this, message, cause);
    }
}
