package io.deltafeed.publisher.status;

/**
 * Why a consumer that applies a table's row events does not get the table. The rows go on, since the operator chose that.
 * Its JSON is part of a {@link Report}.
 *
 * @param code a stable name of the reason
 * @param message the reason and the remedy
 */
public record Gap(String code, String message) {}
