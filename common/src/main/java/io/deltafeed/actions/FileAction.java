package io.deltafeed.actions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An action on one data file. Each keeps every field of the log, since delta format passes them on. */
public sealed interface FileAction extends Action permits AddFile, RemoveFile, CdcFile {
    /** As the log spells it: a URI, usually relative to the table. */
    String path();

    /** By physical column name. */
    Map<String, @Nullable String> partitionValues();

    long size();

    boolean dataChange();

    @Nullable
    DeletionVector deletionVector();
}
