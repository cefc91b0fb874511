package io.deltafeed.runtime;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;

/** The serial collector grows the heap only in a full collection, which stops all tables for up to a second. */
public final class HeapGrowth {
    private HeapGrowth() {}

    /** For a process that is going to fill much of its heap anyway. It leaves alone what the operator has chosen. */
    public static void takeLargeSteps() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (jvm != null
                && Stream.of("MinHeapFreeRatio", "MaxHeapFreeRatio")
                        .allMatch(flag -> jvm.getVMOption(flag).getOrigin() == VMOption.Origin.DEFAULT)) {
            jvm.setVMOption(
                    "MinHeapFreeRatio", jvm.getVMOption("MaxHeapFreeRatio").getValue());
        }
    }
}
