package io.deltafeed.testkit;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.jspecify.annotations.Nullable;

/**
 * A row of a {@link PeopleTable}. Each private value starts with {@link #markOf} its field, and each note is unique, so
 * that a search of any bytes shows whether one has leaked.
 */
public record Person(
        long id,
        @Nullable String region,
        @Nullable Integer age,
        String note,
        String ssn,
        @Nullable String email,
        @Nullable Home home,
        List<Contact> contacts) {
    public static final List<String> REGIONS = List.of(markOf("region") + "eu", markOf("region") + "us");

    public record Home(String street, @Nullable String city) {}

    public record Contact(String phone, String kind) {}

    public static String markOf(String field) {
        return "QZX" + field.toUpperCase(Locale.ROOT) + "~";
    }

    static Person random(long id, long serial, Random random) {
        return new Person(
                id,
                random.nextInt(8) == 0 ? null : REGIONS.get(random.nextInt(2)),
                random.nextInt(6) == 0 ? null : 10 + random.nextInt(20),
                markOf("note") + serial + "~",
                markOf("ssn") + serial,
                random.nextInt(4) == 0 ? null : markOf("email") + "\"é\"" + serial,
                random.nextInt(5) == 0
                        ? null
                        : new Home(
                                markOf("street") + serial,
                                random.nextInt(4) == 0 ? null : random.nextBoolean() ? "Oslo" : "Lima"),
                Stream.generate(() -> new Contact(markOf("phone") + serial, random.nextBoolean() ? "work" : "home"))
                        .limit(random.nextInt(3))
                        .toList());
    }

    /** Fills a row whose fields have their physical names. */
    void fill(Group row) {
        row.append("p-id", id).append("p-note", note).append("p-ssn", ssn);
        Optional.ofNullable(age).ifPresent(years -> row.append("p-age", years));
        Optional.ofNullable(email).ifPresent(address -> row.append("p-email", address));
        if (home != null) {
            Group place = row.addGroup("p-home").append("p-street", home.street());
            Optional.ofNullable(home.city()).ifPresent(city -> place.append("p-city", city));
        }
        Group list = row.addGroup("p-contacts");
        contacts.forEach(contact -> list.addGroup("list")
                .addGroup("element")
                .append("p-phone", contact.phone())
                .append("p-kind", contact.kind()));
    }
}
