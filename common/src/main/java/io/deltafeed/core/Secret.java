package io.deltafeed.core;

/** A credential that does not show when it, or a record that holds it, is printed. */
public record Secret(String value) {
    /** Whether it can travel in an HTTP header. A client would quote it in its refusal otherwise. */
    public boolean fitsHeader() {
        return value.matches("\\p{Print}+");
    }

    @Override
    public String toString() {
        return "***";
    }
}
