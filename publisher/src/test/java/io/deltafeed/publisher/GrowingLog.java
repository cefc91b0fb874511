package io.deltafeed.publisher;

import io.deltafeed.core.Sequence;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Shows a log that was written beforehand one commit at a time, as a store that cannot be watched. */
public final class GrowingLog {

    private GrowingLog() {}

    /** Runs {@code beforeCall} before each listing, read and look-up by name. */
    @SuppressWarnings("unchecked")
    public static TableFiles of(TableFiles files, LongSupplier visibleVersion, Runnable beforeCall) {
        return (TableFiles) Proxy.newProxyInstance(
                GrowingLog.class.getClassLoader(), new Class<?>[] {TableFiles.class}, (proxy, method, args) -> {
                    if (Set.of("list", "open", "stat").contains(method.getName())) {
                        beforeCall.run();
                    }
                    long visible = visibleVersion.getAsLong();
                    Predicate<StoredFile> isVisible =
                            file -> !file.location().name().matches("\\d{20}\\..*")
                                    || Long.parseLong(file.location().name().substring(0, 20)) <= visible;
                    try {
                        return switch (method.getName()) {
                            case "watch" -> Optional.empty();
                            case "list" -> ((Sequence<StoredFile>) method.invoke(files, args)).filter(isVisible);
                            case "stat" -> ((Optional<StoredFile>) method.invoke(files, args)).filter(isVisible);
                            default -> method.invoke(files, args);
                        };
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
