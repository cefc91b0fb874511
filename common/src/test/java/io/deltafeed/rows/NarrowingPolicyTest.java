package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.Streamed.text;
import static io.deltafeed.rows.Streamed.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TrackedTables;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules {@code include} and {@code excludeIfPresent}, and conditions that add up, as a table changes. */
class NarrowingPolicyTest {
    private static final String NOTE = Person.markOf("note");
    private static final String SSN = Person.markOf("ssn");

    @TempDir
    Path folder;

    private Streamed under(String rules) {
        return Streamed.of(folder, "policy: {" + rules + "}");
    }

    private PeopleTable people() {
        PeopleTable table = new PeopleTable(folder, 1);
        table.append(20);
        return table;
    }

    @Test
    void whatArrivesLaterStaysBackUnlessItsStructIsIncludedWhole() {
        PeopleTable table = new PeopleTable(folder, 1);
        List<String> late = List.of("ssn", "street", "phone");
        late.forEach(table::toggle);
        table.append(20);
        late.forEach(table::toggle);
        table.append(20);

        assertThat(text(under("include: [ID, home.city, contacts.kind]").events()))
                .contains("Oslo", "work")
                .doesNotContain("QZX", "ssn", "street", "phone", "age");
        assertThat(text(under("include: [id, home, home.city]").events())).contains(Person.markOf("street"));
        assertThat(text(under("excludeIfPresent: [ssn, contacts.phone, never]").events()))
                .contains(NOTE, Person.markOf("street"))
                .doesNotContain(SSN, Person.markOf("phone"));
    }

    @Test
    void theOtherRulesStillHoldInsideWhatIsIncluded() {
        PeopleTable table = people();

        assertThat(values(under(
                                "include: [note, home], exclude: [home.street], mask: {note: nullify, ssn: hash}, hashKey: k, where: age > 20")
                        .events()))
                .hasSize((int) table.rows().stream()
                        .filter(row -> row.age() != null && row.age() > 20)
                        .count())
                .allSatisfy(
                        event -> assertThat(event.get("after").propertyNames()).containsExactly("note", "home"))
                .noneMatch(event -> event.toString().contains("QZX"));
    }

    @Test
    void aMisspeltNameOfIncludeStopsTheTable() {
        people();

        assertThatThrownBy(under("include: [id, nte]")::events)
                .hasMessageContaining("names 'nte'")
                .extracting("code")
                .isEqualTo(ErrorCode.POLICY_MISMATCH);
    }

    @Test
    void versionsFromBeforeEveryIncludedColumnHaveEmptyRows() {
        people().addColumn("consent");

        assertThat(values(under("include: [consent]").events()))
                .hasSize(20)
                .allMatch(event -> event.get("after").isEmpty());
    }

    @Test
    void rowIdsNeedNoInclude() {
        Path root = TrackedTables.unpack("tracked-vectors", folder);

        assertThat(values(
                        Streamed.of(root, "keys: [_row_id], policy: {include: [id]}, publish: {feed: files, rows: {}}")
                                .snapshot()))
                .isNotEmpty()
                .allSatisfy(
                        event -> assertThat(event.get("after").propertyNames()).containsExactly("id", "_row_id"));
    }

    @Test
    void anIncludedColumnIsFollowedUnderItsNewName() {
        PeopleTable table = people();
        table.rename("note", "remark");
        table.rename("ssn", "tax_id");
        table.append(5);

        assertThatThrownBy(under("include: [id, note]")::events).hasMessageContaining("names 'note'");
        List<RowEvent> events = under("include: [id, remark]").events();
        assertThat(values(events))
                .hasSize(25)
                .allMatch(event -> event.toString().contains(NOTE));
        assertThat(text(events)).doesNotContain(SSN);
    }

    @Test
    void aHiddenColumnThatTakesAnIncludedNameStopsTheTable() {
        PeopleTable table = people();
        table.rename("note", "old_note");
        table.rename("ssn", "note");
        table.append(5);

        assertThatThrownBy(under("include: [id, note]")::events)
                .hasMessageContaining("passed that name to another column");
        assertThatThrownBy(() -> under("include: [id, note]").events(2, 4)).hasMessageContaining("passed that name");
    }

    @Test
    void twoIncludedColumnsMaySwapTheirNames() {
        PeopleTable table = people();
        table.rename("note", "spare");
        table.rename("email", "note");
        table.rename("note", "email");

        assertThat(text(under("include: [note, email]").events(0, 1))).contains(NOTE, Person.markOf("email"));
    }

    @Test
    void aNameThatWasFreedForANewColumnDoesNotLetTheOldOneOut() {
        PeopleTable table = people();
        table.rename("note", "secret");
        table.addColumn("note");

        assertThatThrownBy(under("include: [id, note]")::events).hasMessageContaining("passed that name");
        assertThat(text(under("include: [id, note]").snapshot()))
                .contains("\"note\":null")
                .doesNotContain(NOTE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssn", "home"})
    void aRenameAwayFromExcludeIfPresentStopsEveryReader(String renamed) {
        PeopleTable table = people();
        IntStream.range(0, 6).forEach(i -> table.change());
        long version = table.rename(renamed, "other");
        IntStream.range(0, 9).forEach(i -> table.change());
        table.addColumn("unrelated");
        Streamed reading = under("excludeIfPresent: [ssn, home.street]");

        assertThatThrownBy(reading::events).hasMessageContaining("Version " + version + " renames '" + renamed);
        assertThatThrownBy(reading::snapshot).hasMessageContaining("Version " + version + " renames '" + renamed);
        assertThatThrownBy(() -> reading.events(version + 2, version + 3)).hasMessageContaining("renames");
        assertThat(text(under("excludeIfPresent: [ssn, home.street, other]").events()))
                .contains(NOTE)
                .doesNotContain(SSN, Person.markOf("street"));
    }

    @Test
    void aRenamedColumnThatWasDroppedSinceStaysOutOfTheVersionsBetween() {
        PeopleTable table = people();
        table.rename("ssn", "tax_id");
        table.append(1);
        long version = table.append(5);
        table.toggle("ssn");

        assertThatThrownBy(() -> under("excludeIfPresent: [ssn]").events(version, version))
                .hasMessageContaining("renames 'ssn'");
    }

    @Test
    void aPhysicalNameShowsARenameThatTheLogNoLongerHas() {
        HandmadeTable table = new HandmadeTable(folder);
        table.settings.put("delta.columnMapping.mode", "name");
        table.log.commit(
                TestLog.protocolWith("columnMapping"),
                table.metadata(field(
                        "tax_id", "long", "{'delta.columnMapping.physicalName':'ssn','delta.columnMapping.id':1}")),
                table.file("optional int64 ssn;", List.of(row -> row.append("ssn", 1L))));

        assertThatThrownBy(under("excludeIfPresent: [ssn]")::snapshot)
                .hasMessageContaining("renames 'ssn', which the policy hides, to 'tax_id'");
    }

    @Test
    void conditionsAddUpWhateverTheirOrsAndComments() {
        PeopleTable table = people();
        table.append(60);
        Streamed first = under("where: \"age < 14 OR age > 25 -- that's all\"");
        Streamed second = under("where: \"id < 10 OR id > 50 /* it's few */\"");
        RowOptions both = first.options()
                .withPolicy(first.options().policy().narrowedBy(second.options().policy()));

        assertThat(values(new Streamed(first.table(), both).events()))
                .map(event -> event.at("/after/id").asLong())
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(table.rows().stream()
                        .filter(row -> row.age() != null && (row.age() < 14 || row.age() > 25))
                        .map(Person::id)
                        .filter(id -> id < 10 || id > 50)
                        .toList());
    }
}
