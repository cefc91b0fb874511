package io.deltafeed.sample;

/** A row of the sample table. */
public record Order(long id, String customer, String item, long priceCents, String status) {
    Order with(String newStatus) {
        return new Order(id, customer, item, priceCents, newStatus);
    }
}
