package io.deltafeed.cli;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.LoggerFactory;

/**
 * Ctrl-C or SIGTERM, as a request that the command winds down and returns. A second one ends the process at once.
 *
 * <p>A shutdown hook would not do: libraries' own hooks would close their clients under work that is still finishing,
 * and a clean stop could not exit with 0.
 */
final class StopSignal {
    private static final int KILLED_BY_SIGNAL = 128;

    private final CompletableFuture<Boolean> stop = new CompletableFuture<>();

    private StopSignal() {}

    /** Call before starting anything that has to be closed. */
    static StopSignal listen() {
        StopSignal signal = new StopSignal();
        signal.handle("INT", 2);
        signal.handle("TERM", 15);
        return signal;
    }

    /** By reflection: the JDK exports this class for just this use, yet javac's warning about it cannot be suppressed. */
    private void handle(String name, int number) {
        InvocationHandler onSignal = (proxy, method, args) -> {
            if (!stop.complete(true)) {
                Runtime.getRuntime().halt(KILLED_BY_SIGNAL + number);
            }
            return null;
        };
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance(name),
                            Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {handler}, onSignal));
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(StopSignal.class).warn("SIG{} will end deltafeed without a clean stop", name);
        }
    }

    boolean received() {
        return stop.isDone();
    }

    void await() {
        stop.join();
    }

    /** Whether the signal came within that time. */
    boolean await(Duration limit) {
        try {
            return stop.get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Waits for the signal or the work's end, whichever is first, and throws if that is the work's failure. */
    void awaitOr(CompletableFuture<?> work) {
        CompletableFuture.anyOf(stop, work).join();
    }
}
