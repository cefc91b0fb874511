package io.deltafeed.console;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** The JDK gives the cause of its two commonest file errors only in the exception's class. */
public final class FileErrors {
    private FileErrors() {}

    public static String describe(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return failure.getMessage() + ": No such file or folder";
        }
        return failure.getMessage() + (failure instanceof AccessDeniedException ? ": Permission denied" : "");
    }
}
