package io.deltafeed.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionParserTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        a IN (1, 2) AND b = 3 OR c = 4       | ((a IN (1, 2)) AND (b = 3)) OR (c = 4)
        c = 4 OR a NOT IN (1) AND b = 3      | (c = 4) OR ((NOT (a IN (1))) AND (b = 3))
        NOT a IN (1) AND b = 3               | (NOT (a IN (1))) AND (b = 3)
        NOT a = 1 AND b = 3                  | (NOT (a = 1)) AND (b = 3)
        NOT a LIKE 'x' OR b IS NOT NULL      | (NOT (a LIKE 'x')) OR (NOT (b IS NULL))
        NOT NOT a = 1                        | NOT (NOT (a = 1))
        a BETWEEN 1 AND 2 AND b = 3          | (NOT (a < 1 OR a > 2)) AND (b = 3)
        a NOT BETWEEN -1 AND +2              | a < -1 OR a > +2
        18 <= age                            | age >= 18
        active and not `b`                   | active = TRUE AND (NOT (b = true))
        a != 1                               | a <> 1
        d > date '2024-01-01'                | d > TIMESTAMP '2024-01-01'
        """)
    void readsWithThePrecedenceOfSql(String sql, String bracketed) {
        assertThat(ConditionParser.parse(sql)).isEqualTo(ConditionParser.parse(bracketed));
    }

    @Test
    void aQuoteInACommentOpensNoString() {
        for (String comment : List.of("-- it's\n", "/* it's */", "// it's\n")) {
            assertThat(ConditionParser.parse("a = 1 " + comment + " AND b <> 'x y -- z' " + comment))
                    .isEqualTo(new Condition.And(List.of(
                            ConditionParser.parse("a = 1"),
                            new Condition.Not(new Condition.Compare(
                                    new Condition.Column(List.of("b")),
                                    Condition.Operator.EQUAL,
                                    new Condition.Literal(Condition.Literal.Kind.STRING, "x y -- z"))))));
        }
    }

    @Test
    void readsPathsQuotedNamesAndStrings() {
        assertThat(ConditionParser.parse("home.`post code`.c.d = 'it''s'"))
                .isEqualTo(new Condition.Compare(
                        new Condition.Column(List.of("home", "post code", "c", "d")),
                        Condition.Operator.EQUAL,
                        new Condition.Literal(Condition.Literal.Kind.STRING, "it's")));
        assertThat(ConditionParser.parse(
                                "`a.b` IS NULL OR größe > 1 OR date = 1e3 OR key = 1.e3 OR year = 1 OR `x.y`.z = 1 OR a1.day = 1")
                        .columns())
                .extracting(Condition.Column::path)
                .containsExactly(
                        List.of("a.b"),
                        List.of("größe"),
                        List.of("date"),
                        List.of("key"),
                        List.of("year"),
                        List.of("x.y", "z"),
                        List.of("a1", "day"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        lower(a) = 'planted'                   | the function lower
        a + 1 = 2                              | the operator +
        a IN (SELECT 'planted')                | a subquery
        a ILIKE 'planted'                      | ILIKE
        a RLIKE 'planted'                      | RLIKE
        CAST(a AS INT) = 1                     | CAST
        CASE WHEN a = 'planted' THEN 1 END = 1 | CASE
        a IS TRUE                              | IS BOOLEAN
        a > CURRENT_DATE                       | CURRENT_DATE
        a = 1 XOR b = 2                        | XOR
        a[0] = 'planted'                       | square brackets
        a = "planted"                          | double quotes
        a IN ("planted")                       | double quotes
        a = ‘planted’                          | curly quote
        'planted' = 'planted'                  | without a column
        a LIKE 'planted\\x'                    | escape character
        a = 'planted                           | not a SQL condition
        a = 'planted' b = 2                    | not a SQL condition
        a = 'planted'; DROP TABLE b            | not a SQL condition
        a = 'planted' AND                      | not a SQL condition
        WHERE a = 'planted'                    | not a SQL condition
        -- planted                             | not a SQL condition
        a = 1e999999999                        | too large
        (((((((((((a = 1)))))))))))            | more than 10 deep
        """)
    void refusesByNameWithoutQuotingValues(String sql, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ConditionParser.parse(sql))
                .withMessageContaining(cause)
                .withMessageNotContaining("planted")
                .withNoCause();
    }

    @Test
    void takesLongChainsAndDeepBrackets() {
        String chain = IntStream.range(0, 5000).mapToObj(i -> "a = " + i).collect(joining(" OR "));
        assertThat(ConditionParser.parse(chain).columns()).hasSize(5000);
        assertThat(ConditionParser.parse("(a = 1 AND ".repeat(10) + "b = 2" + ")".repeat(10))
                        .columns())
                .hasSize(11);
    }

    @ParameterizedTest
    @CsvSource({
        "a%c,abc,true",
        "a%c,abcd,false",
        "%b%b,abb,true",
        "%b%b,ab,false",
        "a_c,a😀c,true",
        "a.c,abc,false",
        "a\\%,a%,true",
        "a\\%,ab,false",
        "%,'',true",
        "A%,a,false"
    })
    void likeMatchesWholeTexts(String pattern, String text, boolean matches) {
        assertThat(text.matches(LikePatterns.toRegex(pattern, '\\'))).isEqualTo(matches);
    }

    @Test
    void likeDoesNotBacktrack() {
        assertThat("a".repeat(5000)).doesNotMatch(LikePatterns.toRegex("%a".repeat(40) + "%b", '\\'));
    }
}
