package org.tablehaul.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualLinksTest {
    private static final Pattern LINK_PATTERN = Pattern.compile("\\]\\(([^)#:]*)(?:#([^)]+))?\\)");

    @Test
    void everyLinkResolvesToAFileAndAnAnchor() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Path.of("../README.md"), Path.of("../CHANGELOG.md")));
        try (Stream<Path> files = Files.walk(Path.of("../docs"))) {
            files.filter(Files::isRegularFile).forEach(pages::add);
        }
        List<String> brokenLinks = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult linkMatch :
                    LINK_PATTERN.matcher(Files.readString(page)).results().toList()) {
                Path target = linkMatch.group(1).isEmpty() ? page : page.resolveSibling(linkMatch.group(1));
                if (!Files.exists(target)
                        || (linkMatch.group(2) != null && !listAnchors(target).contains(linkMatch.group(2)))) {
                    brokenLinks.add(page + ": " + linkMatch.group());
                }
            }
        }
        assertThat(brokenLinks).isEmpty();
    }

    /** Returns the anchors that GitHub generates from the headings of {@code page}. */
    private static List<String> listAnchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
