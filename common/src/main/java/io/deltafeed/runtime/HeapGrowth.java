package io.deltafeed.runtime;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;

/** The serial collector grows the heap only in a full collection, which stops all tables for up to a second. */
final class HeapGrowth {
    /** A publisher of more tables than this is going to fill much of its heap anyway. */
    private static final int MAX_TABLES_IN_SMALL_STEPS = 1000;

    private HeapGrowth() {}

    /** Lets the heap of a large lake grow in large steps. It leaves alone what the operator has chosen. */
    static void suit(int publishedTables) {
        if (publishedTables <= MAX_TABLES_IN_SMALL_STEPS) {
            return;
        }
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (jvm != null
                && Stream.of("MinHeapFreeRatio", "MaxHeapFreeRatio")
                        .allMatch(flag -> jvm.getVMOption(flag).getOrigin() == VMOption.Origin.DEFAULT)) {
            jvm.setVMOption(
                    "MinHeapFreeRatio", jvm.getVMOption("MaxHeapFreeRatio").getValue());
        }
    }
}
