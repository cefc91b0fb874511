package io.deltafeed.core;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Values pulled one at a time from something that must be closed. Unlike a {@code Stream}, a flattened sequence stays
 * lazy when pulled, so it can be paused in the middle of a commit of any size. Not thread-safe.
 */
public interface Sequence<T> extends AutoCloseable {
    /** The next value, or null from the end on. */
    @Nullable
    T next();

    @Override
    default void close() {}

    static <T> Sequence<T> empty() {
        return () -> null;
    }

    static <T> Sequence<T> of(Iterable<? extends T> values) {
        Iterator<? extends T> iterator = values.iterator();
        return () -> iterator.hasNext() ? iterator.next() : null;
    }

    /** The supplier's values up to its first null. Closing runs {@code onClose}. */
    static <T> Sequence<T> from(Supplier<@Nullable T> values, Runnable onClose) {
        return new Sequence<>() {
            private boolean ended;

            @Override
            public @Nullable T next() {
                T value = ended ? null : values.get();
                ended = value == null;
                return value;
            }

            @Override
            public void close() {
                ended = true;
                onClose.run();
            }
        };
    }

    /** Maps each value, and leaves out those that map to null. */
    default <R> Sequence<R> map(Function<? super T, ? extends @Nullable R> mapper) {
        return Sequence.<R>from(
                () -> {
                    for (T value = next(); value != null; value = next()) {
                        R mapped = mapper.apply(value);
                        if (mapped != null) {
                            return mapped;
                        }
                    }
                    return null;
                },
                this::close);
    }

    default Sequence<T> filter(Predicate<? super T> keep) {
        return this.<T>map(value -> keep.test(value) ? value : null);
    }

    default Sequence<T> takeWhile(Predicate<? super T> wanted) {
        return Sequence.<T>from(
                () -> {
                    T value = next();
                    return value != null && wanted.test(value) ? value : null;
                },
                this::close);
    }

    /** The values up to and including the first that passes the test. No later one is made. */
    default Sequence<T> through(Predicate<? super T> isLast) {
        boolean[] hasEnded = {false};
        return from(
                () -> {
                    T value = hasEnded[0] ? null : next();
                    hasEnded[0] = value == null || isLast.test(value);
                    return value;
                },
                this::close);
    }

    default Sequence<T> skip(long count) {
        long[] left = {count};
        return filter(value -> left[0]-- <= 0);
    }

    /** Opens each inner sequence when it is reached, and closes it at its end. */
    default <R> Sequence<R> flatMap(Function<? super T, Sequence<R>> expand) {
        return flatten(empty(), this, expand);
    }

    private static <T, R> Sequence<R> flatten(
            Sequence<R> first, Sequence<T> outer, Function<? super T, Sequence<R>> expand) {
        return new Sequence<>() {
            private Sequence<R> inner = first;

            @Override
            public @Nullable R next() {
                R value;
                while ((value = inner.next()) == null) {
                    inner.close();
                    inner = empty();
                    T source = outer.next();
                    if (source == null) {
                        return null;
                    }
                    inner = expand.apply(source);
                }
                return value;
            }

            @Override
            public void close() {
                try (outer) {
                    inner.close();
                }
            }
        };
    }

    /** These values, then those of {@code rest}, which is opened only when it is reached. */
    default Sequence<T> then(Supplier<Sequence<T>> rest) {
        return flatten(this, Sequence.<Supplier<Sequence<T>>>of(List.of(rest)), Supplier::get);
    }

    /** The given values, then these. */
    default Sequence<T> after(List<? extends T> first) {
        Sequence<T> head = of(first);
        return Sequence.<T>from(
                () -> {
                    T value = head.next();
                    return value != null ? value : next();
                },
                this::close);
    }

    /** Consumes what is left, and closes. */
    default void forEach(Consumer<? super T> action) {
        try (Sequence<T> values = this) {
            for (T value = values.next(); value != null; value = values.next()) {
                action.accept(value);
            }
        }
    }

    /** Collects what is left, and closes. */
    default List<T> toList() {
        List<T> values = new ArrayList<>();
        forEach(values::add);
        return values;
    }

    /** Takes one value, and closes. */
    default @Nullable T first() {
        try (Sequence<T> values = this) {
            return values.next();
        }
    }
}
