package org.tablehaul.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.Elements;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Checks the library's API: the types that {@code api-sources.txt} lists for the Javadoc jar, with their public and protected
 * members that have no Javadoc tag {@code hidden}.
 */
class PublicApiTest {
    private static final String SOURCE_ROOT = "src/main/java/";
    private static final Path RELEASED_API = Path.of("src/test/resources/api-0.2.0.txt");
    private static final Pattern PROJECT_TYPE = Pattern.compile("org\\.tablehaul[\\w.]*\\w");

    /** The signature of each API type and member. */
    private static final List<String> signatures = new ArrayList<>();

    private static final Set<String> typeNames = new HashSet<>();
    private static final List<String> undocumentedSignatures = new ArrayList<>();

    @BeforeAll
    static void parseApiSources() throws IOException {
        List<String> sourcePaths = Files.readAllLines(Path.of("api-sources.txt")).stream()
                .filter(line -> line.startsWith(SOURCE_ROOT) && !line.endsWith("package-info.java"))
                .toList();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager fileManager = compiler.getStandardFileManager(null, null, UTF_8)) {
            var sources = fileManager.getJavaFileObjectsFromStrings(sourcePaths);
            List<String> options = List.of("-proc:none", "-classpath", System.getProperty("java.class.path"));
            Elements elements =
                    ((JavacTask) compiler.getTask(null, fileManager, null, options, null, sources)).getElements();
            for (String path : sourcePaths) {
                String typeName =
                        path.replace(SOURCE_ROOT, "").replace(".java", "").replace('/', '.');
                collectApi(elements.getTypeElement(typeName), elements);
            }
        }
    }

    private static void collectApi(Element element, Elements elements) {
        String javadoc = Objects.toString(elements.getDocComment(element), "");
        if (Collections.disjoint(element.getModifiers(), Set.of(Modifier.PUBLIC, Modifier.PROTECTED))
                || javadoc.contains("@hidden")
                || element.getKind() == ElementKind.RECORD_COMPONENT) {
            return;
        }
        signatures.add(formatSignature(element));
        if (javadoc.isBlank()
                && elements.getOrigin(element) == Elements.Origin.EXPLICIT
                && !hasGeneratedJavadoc(element)) {
            undocumentedSignatures.add(formatSignature(element));
        }
        if (element instanceof TypeElement type) {
            typeNames.add(type.getQualifiedName().toString());
            type.getEnclosedElements().forEach(member -> collectApi(member, elements));
        }
    }

    /** Javadoc describes overriding methods, record accessors and the implicit methods of records and enums itself. */
    private static boolean hasGeneratedJavadoc(Element element) {
        return element instanceof ExecutableElement method
                && (method.getAnnotation(Override.class) != null
                        || Set.of("values", "valueOf", "equals", "hashCode", "toString")
                                .contains(method.getSimpleName().toString())
                        || ((TypeElement) method.getEnclosingElement())
                                .getRecordComponents().stream()
                                        .anyMatch(component -> method.equals(component.getAccessor())));
    }

    /** Returns one line with the modifiers and all types of a declaration, without annotations or parameter names. */
    private static String formatSignature(Element element) {
        String signature;
        if (element instanceof TypeElement type) {
            signature = type.getQualifiedName() + ": " + type.getModifiers() + " " + type.asType() + " extends "
                    + type.getSuperclass() + " implements [" + type.getInterfaces() + "]";
        } else if (element instanceof ExecutableElement method) {
            signature = method.getEnclosingElement() + "#" + method + ": " + method.getModifiers() + " "
                    + method.getReturnType()
                    + (method.getThrownTypes().isEmpty() ? "" : " throws " + method.getThrownTypes());
        } else {
            signature = element.getEnclosingElement() + "#" + element + ": " + element.getModifiers() + " "
                    + element.asType();
        }
        return signature.replaceAll(" ?@[\\w.]+ (?=\\[)|@[\\w.]+ ", "");
    }

    @Test
    void everyReleasedSignatureStillExists() throws IOException {
        List<String> releasedSignatures = Files.readAllLines(RELEASED_API).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();

        assertThat(releasedSignatures)
                .isNotEmpty()
                .filteredOn(signature -> !signatures.contains(signature))
                .as("signatures in %s that were removed, changed or hidden", RELEASED_API)
                .isEmpty();
    }

    @Test
    void noSignatureExposesAnInternalType() {
        assertThat(signatures)
                .filteredOn(signature -> !PROJECT_TYPE
                        .matcher(signature)
                        .results()
                        .map(MatchResult::group)
                        .allMatch(typeNames::contains))
                .as("API members that use an internal type, and so need the Javadoc tag @hidden")
                .isEmpty();
    }

    @Test
    void everyTypeAndMemberHasJavadoc() {
        assertThat(undocumentedSignatures)
                .as("API members that need Javadoc, or the tag @hidden if they are internal")
                .isEmpty();
    }

    @Test
    void theManualListsExactlyTheApiTypes() throws IOException {
        String manual = Files.readString(Path.of("../docs/library.md"));
        List<String> listedTypes = Pattern.compile("(?m)^\\| `(org\\.tablehaul\\.\\w+)` \\| `(.+)` \\|$")
                .matcher(manual)
                .results()
                .flatMap(rowMatch ->
                        Stream.of(rowMatch.group(2).split("`, `")).map(name -> rowMatch.group(1) + "." + name))
                .toList();

        assertThat(listedTypes).containsExactlyInAnyOrderElementsOf(typeNames);
    }
}
