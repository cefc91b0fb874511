package io.deltafeed.console;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** The JDK gives the cause of its two commonest file errors only in the exception's class. */
public final class FileErrors {
    private FileErrors() {}

    /** The file and the cause. */
    public static String describe(IOException failure) {
        return (failure instanceof FileSystemException named ? named.getFile() + ": " : "") + reason(failure);
    }

    /** The cause alone. */
    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "No such file or folder";
        } else if (failure instanceof AccessDeniedException) {
            return "Permission denied";
        }
        return requireNonNullElse(
                failure instanceof FileSystemException named ? named.getReason() : failure.getMessage(),
                failure.getClass().getSimpleName());
    }
}
