package io.deltafeed.core;

/** A credential that does not show when it, or a record that holds it, is printed. */
public record Secret(String value) {
    @Override
    public String toString() {
        return "***";
    }
}
