package org.tablehaul.sim;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Generates synthetic words, for keys and text with a realistic, non-uniform distribution. */
final class WordGenerator {
    private static final List<String> SYLLABLES = List.of(
            "al", "an", "ar", "be", "bro", "ca", "chi", "da", "del", "el", "fo", "gra", "ha", "jo", "ka", "le", "li",
            "ma", "mar", "mi", "mo", "ne", "pa", "ra", "ro", "sa", "se", "sha", "sto", "ta", "vi", "zu");

    private WordGenerator() {}

    /** Returns {@code wordCount} distinct words, sorted. */
    static List<String> generateSortedWords(int wordCount) {
        Random random = new Random(wordCount);
        Set<String> words = new TreeSet<>();
        while (words.size() < wordCount) {
            words.add(random.ints(2 + random.nextInt(2), 0, SYLLABLES.size())
                    .mapToObj(SYLLABLES::get)
                    .collect(Collectors.joining()));
        }
        return List.copyOf(words);
    }
}
