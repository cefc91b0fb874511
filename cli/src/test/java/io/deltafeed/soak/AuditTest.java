package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class AuditTest {
    @Test
    void countsEachKindOfDifference() {
        assertThat(Audit.of(List.of(1, 2, 3, 4), List.of(1, 3, 3, 2, 9))).isEqualTo(new Audit(5, 1, 1, 1, 1));
        assertThat(Audit.of(List.of(1, 2), List.of(1, 2)).isExact()).isTrue();
        assertThat(Audit.of(List.of(), List.of()).isExact()).isFalse();
    }
}
