package io.deltafeed.releases;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.Sequence;
import io.deltafeed.rows.pairing.Spill;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a program that uses the library may rely on, one fact to a line. Each fact holds for as long as its line does,
 * so a change is compatible if it only adds lines.
 */
final class PublicApi {
    static final String FILE = "api.txt";

    /** Those that docs/library.md lists. */
    static final List<String> PACKAGES =
            List.of("storage", "log", "actions", "changes", "lines", "rows", "registry", "config", "core");

    private PublicApi() {}

    static SortedSet<String> ofThisBuild() throws IOException, URISyntaxException, ClassNotFoundException {
        Path classes = Path.of(Sequence.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        SortedSet<String> facts = new TreeSet<>(factsOf(Spill.class));
        for (String name : PACKAGES) {
            try (Stream<Path> files = Files.list(classes.resolve("io/deltafeed/" + name))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    String simple = file.getFileName().toString().replace(".class", "");
                    facts.addAll(factsOf(Class.forName(
                            "io.deltafeed." + name + "." + simple, false, Sequence.class.getClassLoader())));
                }
            }
        }
        return facts;
    }

    static List<String> factsOf(Class<?> type) {
        if (!isVisible(type)) {
            return List.of();
        }
        List<String> facts = new ArrayList<>();
        facts.add("is " + kind(type) + variables(type.getTypeParameters()));
        Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(parent -> parent != Object.class)
                .forEach(parent -> facts.add("is a " + parent.getTypeName()));
        if (!Modifier.isFinal(type.getModifiers()) && !type.isSealed() && !type.isEnum()) {
            // One more abstract method would break the classes that implement it.
            facts.add("is implemented by " + abstractMethods(type));
        }
        Stream.of(type.getConstructors()).forEach(constructor -> facts.add("has new" + parameters(constructor)));
        Stream.of(type.getFields())
                .forEach(field -> facts.add(
                        "has " + ifStatic(field) + field.getGenericType().getTypeName() + " " + field.getName()));
        Stream.of(type.getMethods())
                .filter(method -> !method.isBridge() && !isOfTheJdk(method))
                .forEach(method -> facts.add("has " + signature(method)));
        return facts.stream()
                .map(fact ->
                        (type.getName() + " " + fact).replaceAll("\\b(io\\.deltafeed|java\\.lang|java\\.util)\\.", ""))
                .toList();
    }

    private static boolean isVisible(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    /** What comes with the JDK differs between its versions. */
    private static boolean isOfTheJdk(Method method) {
        return method.getDeclaringClass().getName().startsWith("java.")
                || Set.of("equals", "hashCode", "toString").contains(method.getName());
    }

    private static String kind(Class<?> type) {
        return type.isInterface() ? "interface" : type.isEnum() ? "enum" : "class";
    }

    private static List<String> abstractMethods(Class<?> type) {
        return Stream.of(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .map(method -> method.getName() + "/" + method.getParameterCount())
                .sorted()
                .toList();
    }

    private static String signature(Method method) {
        return ifStatic(method) + variables(method.getTypeParameters())
                + method.getGenericReturnType().getTypeName() + " " + method.getName() + parameters(method);
    }

    private static String parameters(Executable member) {
        Type[] thrown = member.getGenericExceptionTypes();
        return "(" + names(member.getGenericParameterTypes()) + (member.isVarArgs() ? "..." : "") + ")"
                + (thrown.length == 0 ? "" : " throws " + names(thrown));
    }

    private static String variables(TypeVariable<?>[] variables) {
        return variables.length == 0
                ? ""
                : Arrays.stream(variables)
                        .map(variable -> variable.getName() + " extends " + names(variable.getBounds()))
                        .collect(joining(", ", "<", ">"));
    }

    private static String ifStatic(Member member) {
        return Modifier.isStatic(member.getModifiers()) ? "static " : "";
    }

    private static String names(Type[] types) {
        return Arrays.stream(types).map(Type::getTypeName).collect(joining(", "));
    }
}
