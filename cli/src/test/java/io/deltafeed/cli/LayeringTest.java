package io.deltafeed.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.deltafeed.catalog.Lake;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.remote.Proxies;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.storage.Stores;
import java.net.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Maven keeps the modules in order. This holds what it cannot see: libraries that come along, and packages. */
class LayeringTest {
    private static final String[] SPRING = {"org.springframework..", "jakarta.servlet..", "org.apache.catalina.."};
    private static final String[] KAFKA = {"org.apache.kafka..", "kafka.."};
    private static final String STORAGE = "io.deltafeed.storage";
    private static final String UNDER_STORAGE = STORAGE + ".*..";
    private static final String ROWS = "io.deltafeed.rows";

    /** The packages of {@code common}, from the top: lake, outputs, table, data and base. */
    private static final List<List<String>> FLOORS = List.of(
            List.of("catalog", "config"),
            List.of("changes", "lines", "rows", "registry"),
            List.of("log", "actions", "kernel", "policy", "sql", "sharing"),
            List.of("schema", "vector", "parquet"),
            List.of("storage", "remote", "runtime", "core"));

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/io/deltafeed/testkit/"))
            .importPackages("io.deltafeed");

    @Test
    void commonKnowsNothingOfSpringHttpServingOrKafka() {
        forbid("common", SPRING);
        forbid("common", KAFKA);
        forbid("common", "com.sun.net.httpserver..");
    }

    @Test
    void theQueryServiceKnowsNothingOfKafka() {
        forbid("query-service", KAFKA);
    }

    @Test
    void theConnectorStandsOnCommonAlone() {
        forbid("connect", SPRING);
        forbid("connect", "io.deltafeed.publisher..");
    }

    @Test
    void onlyTheQueryServiceKnowsSpring() {
        forbid("publisher", SPRING);
        forbid("cli", SPRING);
    }

    @Test
    void kernelInternalsStayInOnePackage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.deltafeed.kernel")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.delta.kernel..internal..")
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        slices().assignedFrom(new PackagesWithTheirInternals())
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
        slices().matching("io.deltafeed.storage.(**)").should().beFreeOfCycles().check(PRODUCT);
        slices().matching("io.deltafeed.rows.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void noFloorOfCommonUsesOneAboveIt() {
        List<String> above = new ArrayList<>();
        for (List<String> floor : FLOORS) {
            String[] own =
                    floor.stream().map(name -> "io.deltafeed." + name + "..").toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAnyPackage(own)
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above.toArray(String[]::new))
                    .check(PRODUCT);
            above.addAll(List.of(own));
        }
        classes()
                .that(areIn("common"))
                .should()
                .resideInAnyPackage(above.toArray(String[]::new))
                .check(PRODUCT);
    }

    @Test
    void sinksKnowNothingOfTheStages() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROWS + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ROWS + ".stages")
                .check(PRODUCT);
    }

    @Test
    void onlyThePlanAsksForTheSizeOfTheHeap() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(HeapPlan.class)
                .should()
                .callMethod(Runtime.class, "maxMemory")
                .check(PRODUCT);
    }

    @Test
    void everyClientOfTheJdkComesFromTheProxies() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Proxies.class)
                .should()
                .callMethod(HttpClient.class, "newBuilder")
                .orShould()
                .callMethod(HttpClient.class, "newHttpClient")
                .check(PRODUCT);
    }

    @Test
    void onlyTheLakeWiresStoresAndTables() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Lake.class, Stores.class, DeltaTables.class)
                .should()
                .callConstructorWhere(describe(
                        "makes Stores or DeltaTables",
                        call -> call.getTargetOwner().isEquivalentTo(Stores.class)
                                || call.getTargetOwner().isEquivalentTo(DeltaTables.class)))
                .check(PRODUCT);
    }

    @Test
    void noPackageUnderStorageDependsOnAnotherKindOfStore() {
        for (String kind : List.of("s3", "azure", "gcs", "local")) {
            String own = STORAGE + "." + kind + "..";
            noClasses()
                    .that()
                    .resideInAPackage(UNDER_STORAGE)
                    .and()
                    .resideOutsideOfPackage(own)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(own)
                    .check(PRODUCT);
        }
    }

    @Test
    void thePackagesUnderStorageAreInternal() {
        noClasses()
                .that()
                .resideOutsideOfPackage(STORAGE + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(UNDER_STORAGE)
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
                .allSatisfy(found -> assertThat(found.isAnnotatedWith(NullMarked.class))
                        .as(found.getName())
                        .isTrue());
    }

    private static void forbid(String module, String... packages) {
        noClasses()
                .that(areIn(module))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(PRODUCT);
    }

    private static DescribedPredicate<JavaClass> areIn(String module) {
        return describe(
                "are in the module " + module,
                type -> type.getSource()
                        .orElseThrow()
                        .getUri()
                        .toString()
                        .matches(".*/(%1$s/target/classes/|deltafeed-%1$s-[^/]*\\.jar!).*".formatted(module)));
    }

    /** The packages {@code storage} and {@code rows} hold both the entry to their internals and the types that those use. */
    private static final class PackagesWithTheirInternals implements SliceAssignment {
        @Override
        public SliceIdentifier getIdentifierOf(JavaClass type) {
            String name = type.getPackageName();
            if (!name.startsWith("io.deltafeed.")) {
                return SliceIdentifier.ignore();
            }
            return SliceIdentifier.of(Stream.of(STORAGE, ROWS)
                    .filter(top -> name.startsWith(top + "."))
                    .findFirst()
                    .orElse(name));
        }

        @Override
        public String getDescription() {
            return "packages, with those under storage and under rows as one each";
        }
    }
}
