package io.deltafeed.soak;

/** {@code -Dscale=0.05} shrinks a run to a twentieth. That tries the run itself, and proves nothing of the product. */
final class Scale {
    private static final double FACTOR = Double.parseDouble(System.getProperty("scale", "1"));

    private Scale() {}

    static int of(int fullSize) {
        return (int) Math.ceil(fullSize * FACTOR);
    }
}
