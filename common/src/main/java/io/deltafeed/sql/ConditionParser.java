package io.deltafeed.sql;

import io.deltafeed.sql.Condition.And;
import io.deltafeed.sql.Condition.Column;
import io.deltafeed.sql.Condition.Compare;
import io.deltafeed.sql.Condition.In;
import io.deltafeed.sql.Condition.IsNull;
import io.deltafeed.sql.Condition.Like;
import io.deltafeed.sql.Condition.Literal;
import io.deltafeed.sql.Condition.Not;
import io.deltafeed.sql.Condition.Operand;
import io.deltafeed.sql.Condition.Operator;
import io.deltafeed.sql.Condition.Or;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.Node;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;

/** Takes the supported part of what JSqlParser reads, and refuses the rest by name. No refusal quotes a literal. */
public final class ConditionParser {
    private static final int MAX_CHARACTERS = 100_000;
    private static final int MAX_BRACKET_DEPTH = 10;
    private static final int MAX_EXPONENT = 400;
    private static final Pattern TYPOGRAPHIC = Pattern.compile("[\\u2018\\u2019\\u201c\\u201d\\u00a0]");
    /** Comments are matched along with quotes, since a quote inside a comment opens nothing. */
    private static final String COMMENT = "(?:--|//)[^\\r\\n]*+|/\\*(?s:.*?)\\*/";

    private static final Pattern STRING_OR_COMMENT = Pattern.compile(COMMENT + "|'[^']*+'");
    private static final Pattern QUOTED_OR_WORD = Pattern.compile(
            COMMENT + "|'[^']*+'|`[^`]*+`|\"[^\"]*+\"|(?U)(?<!\\w|\\b\\d{1,40}\\.)([\\p{L}_]\\w*+)(?!\\s*+['(])");
    private static final Pattern KEYWORD = Pattern.compile("(?i)and|or|not|in|between|like|escape|is|null|true|false"
            + "|select|from|where|case|when|then|else|end|as|xor|distinct|current_date|current_timestamp");
    private static final String SUPPORTED = "comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT";

    private ConditionParser() {}

    /** Refuses with an {@link IllegalArgumentException} whose message goes on from the setting's name */
    public static Condition parse(String sql) {
        if (sql.length() > MAX_CHARACTERS) {
            throw new IllegalArgumentException("has more than " + MAX_CHARACTERS + " characters");
        }
        String outsideStrings = STRING_OR_COMMENT.matcher(sql).replaceAll("");
        if (TYPOGRAPHIC.matcher(outsideStrings).find()) {
            throw new IllegalArgumentException("has a curly quote or a no-break space. Type ' and a plain space");
        } else if (CCJSqlParserUtil.getNestingDepth(outsideStrings) > MAX_BRACKET_DEPTH) {
            throw new IllegalArgumentException("has brackets more than " + MAX_BRACKET_DEPTH + " deep");
        }
        try {
            return condition(CCJSqlParserUtil.parseCondExpression(
                    withNamesQuoted(sql), false, parser -> parser.withAllowComplexParsing(false)));
        } catch (JSQLParserException | TokenMgrException quotesTheText) {
            throw new IllegalArgumentException(
                    "is not a SQL condition such as region = 'eu' AND age >= 18. Check its"
                            + " quotes and brackets, and put a column's name in backticks if it has spaces or is a word of SQL");
        } catch (StackOverflowError e) {
            throw new IllegalArgumentException("is nested too deep");
        }
    }

    /** The parser knows the keywords of many dialects, among them such usual names as {@code day} and {@code key}. */
    private static String withNamesQuoted(String sql) {
        return QUOTED_OR_WORD
                .matcher(sql)
                .replaceAll(found ->
                        found.group(1) == null || KEYWORD.matcher(found.group()).matches() ? "$0" : "`$0`");
    }

    private static Condition condition(Expression sql) {
        if (sql instanceof ParenthesedExpressionList<?> brackets && brackets.size() == 1) {
            return condition(brackets.get(0));
        } else if (sql instanceof AndExpression and) {
            return new And(chain(and));
        } else if (sql instanceof OrExpression or) {
            return new Or(chain(or));
        } else if (sql instanceof NotExpression not) {
            return new Not(condition(not.getExpression()));
        } else if (sql instanceof ComparisonOperator comparison) {
            return comparison(comparison);
        } else if (sql instanceof Between between && !between.isUsingSymmetric()) {
            Expression tested = between.getLeftExpression();
            return negatedIf(
                    !between.isNot(),
                    new Or(List.of(
                            compare(tested, Operator.LESS, between.getBetweenExpressionStart()),
                            compare(tested, Operator.GREATER, between.getBetweenExpressionEnd()))));
        } else if (sql instanceof InExpression in) {
            return negatedIf(in.isNot(), in(in));
        } else if (sql instanceof LikeExpression like) {
            return negatedIf(like.isNot(), like(like));
        } else if (sql instanceof IsNullExpression test) {
            return negatedIf(test.isNot() || test.isUseNotNull(), new IsNull(column(test.getLeftExpression())));
        }
        return new Compare(column(sql), Operator.EQUAL, new Literal(Literal.Kind.BOOLEAN, "true"));
    }

    /** The parser nests a long chain to the left, which would be too deep to follow by recursion. */
    private static List<Condition> chain(BinaryExpression last) {
        Deque<Condition> parts = new ArrayDeque<>();
        Expression rest = last;
        while (rest instanceof BinaryExpression link && link.getClass() == last.getClass()) {
            parts.addFirst(condition(link.getRightExpression()));
            rest = link.getLeftExpression();
        }
        parts.addFirst(condition(rest));
        return List.copyOf(parts);
    }

    private static Condition comparison(ComparisonOperator sql) {
        Expression left = sql.getLeftExpression();
        Expression right = sql.getRightExpression();
        return switch (sql.getStringExpression()) {
            case "=" -> compare(left, Operator.EQUAL, right);
            case "<" -> compare(left, Operator.LESS, right);
            case ">" -> compare(left, Operator.GREATER, right);
            case "<>", "!=" -> new Not(compare(left, Operator.EQUAL, right));
            case ">=" -> new Not(compare(left, Operator.LESS, right));
            case "<=" -> new Not(compare(left, Operator.GREATER, right));
            default -> throw unsupported(sql);
        };
    }

    private static Condition compare(Expression left, Operator operator, Expression right) {
        return operand(left) instanceof Column column
                ? new Compare(column, operator, operand(right))
                : new Compare(column(right), operator.mirrored(), operand(left));
    }

    private static Condition in(InExpression sql) {
        if (!(sql.getRightExpression() instanceof ParenthesedExpressionList<?> values)) {
            throw unsupported(sql.getRightExpression());
        }
        return new In(
                column(sql.getLeftExpression()),
                values.stream().map(ConditionParser::literal).toList());
    }

    private static Condition like(LikeExpression sql) {
        if (sql.getLikeKeyWord() != LikeExpression.KeyWord.LIKE) {
            throw unsupported(sql.getLikeKeyWord().name());
        }
        Literal pattern = literal(sql.getRightExpression());
        String escape =
                sql.getEscape() == null ? "\\" : literal(sql.getEscape()).text();
        if (pattern.kind() != Literal.Kind.STRING || escape.codePoints().count() != 1) {
            throw new IllegalArgumentException(
                    "has a LIKE whose pattern is no string, or whose ESCAPE is not one character");
        }
        return new Like(column(sql.getLeftExpression()), LikePatterns.toRegex(pattern.text(), escape.codePointAt(0)));
    }

    private static Column column(Expression sql) {
        if (operand(sql) instanceof Column column) {
            return column;
        }
        throw new IllegalArgumentException("has a test without a column");
    }

    private static Operand operand(Expression sql) {
        if (sql instanceof ParenthesedExpressionList<?> brackets && brackets.size() == 1) {
            return operand(brackets.get(0));
        } else if (!(sql instanceof net.sf.jsqlparser.schema.Column column)) {
            return literal(sql);
        } else if (column.getArrayConstructor() != null) {
            throw unsupported("an index in square brackets");
        } else {
            return new Column(path(column.getASTNode()));
        }
    }

    /** From the tokens, because the parser splits a quoted name at its dots. */
    private static List<String> path(Node column) {
        List<String> path = new ArrayList<>();
        for (Token token = column.jjtGetFirstToken();
                !token.equals(column.jjtGetLastToken().next);
                token = token.next) {
            if (!token.image.equals(".")) {
                path.add(unquoted(token.image));
            }
        }
        return List.copyOf(path);
    }

    private static String unquoted(String name) {
        if (name.startsWith("\"")) {
            // Spark takes it for a string and standard SQL for a name, so either guess could let the wrong rows out.
            throw new IllegalArgumentException(
                    "has double quotes. Put a string in 'single quotes', and a name in `backticks`");
        }
        return name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name;
    }

    private static Literal literal(Expression sql) {
        if (sql instanceof NullValue) {
            return new Literal(Literal.Kind.NULL, "");
        } else if (sql instanceof BooleanValue value) {
            return new Literal(Literal.Kind.BOOLEAN, Boolean.toString(value.getValue()));
        } else if (sql instanceof LongValue || sql instanceof DoubleValue) {
            return number(sql.toString());
        } else if (sql instanceof SignedExpression signed
                && signed.getSign() != '~'
                && (signed.getExpression() instanceof LongValue || signed.getExpression() instanceof DoubleValue)) {
            return number(signed.getSign() + signed.getExpression().toString());
        } else if (sql instanceof StringValue string && string.getPrefix() == null) {
            return new Literal(Literal.Kind.STRING, string.getNotExcapedValue());
        } else if (sql instanceof DateTimeLiteralExpression time
                && time.getType() != DateTimeLiteralExpression.DateTime.TIME) {
            return new Literal(Literal.Kind.TIME, new StringValue(time.getValue()).getValue());
        } else if (sql instanceof CastExpression typed
                && typed.isImplicitCast()
                && typed.getColDataType().getDataType().matches("(?i)date|timestamp(_ntz)?")
                && typed.getLeftExpression() instanceof StringValue time) {
            return new Literal(Literal.Kind.TIME, time.getValue());
        } else if (sql instanceof net.sf.jsqlparser.schema.Column column) {
            unquoted(column.getColumnName());
            throw unsupported("a column where a value must stand");
        }
        throw unsupported(sql);
    }

    private static Literal number(String text) {
        if (Math.abs((long) new BigDecimal(text).scale()) > MAX_EXPONENT) {
            throw new IllegalArgumentException("has a number that is too large or too small for any column");
        }
        return new Literal(Literal.Kind.NUMBER, text);
    }

    private static Condition negatedIf(boolean negated, Condition condition) {
        return negated ? new Not(condition) : condition;
    }

    private static IllegalArgumentException unsupported(Expression sql) {
        if (sql instanceof net.sf.jsqlparser.expression.Function function) {
            return unsupported("the function " + function.getName());
        } else if (sql instanceof BinaryExpression operator) {
            return unsupported("the operator " + operator.getStringExpression().strip());
        } else if (sql instanceof net.sf.jsqlparser.statement.select.Select) {
            return unsupported("a subquery");
        } else if (sql instanceof TimeKeyExpression now) {
            return unsupported(now.getStringValue());
        }
        // The parser's classes are named for what they hold, such as CaseExpression and IsBooleanExpression.
        return unsupported(sql.getClass()
                .getSimpleName()
                .replace("Expression", "")
                .replaceAll("(?<=.)(?=\\p{Upper})", " ")
                .toUpperCase(Locale.ROOT));
    }

    private static IllegalArgumentException unsupported(String what) {
        return new IllegalArgumentException(
                "has " + what + ", which is not supported. Use " + SUPPORTED + " on columns and values");
    }
}
