package org.tablehaul.cli;

import java.lang.reflect.Constructor;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Creates the commands and option mixins for picocli, by constructor injection. Each of those classes has one
 * constructor, whose parameters are matched with the dependencies by type.
 */
final class CommandFactory implements CommandLine.IFactory {
    private final List<Object> dependencies;

    CommandFactory(Object... dependencies) {
        this.dependencies = List.of(dependencies);
    }

    @Override
    public <T> T create(Class<T> type) throws Exception {
        if (!type.getPackageName().startsWith(CommandFactory.class.getPackageName())) {
            return CommandLine.defaultFactory().create(type);
        }
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return type.cast(constructor.newInstance(Stream.of(constructor.getParameterTypes())
                .map(this::getDependency)
                .toArray()));
    }

    private Object getDependency(Class<?> type) {
        return dependencies.stream()
                .filter(type::isInstance)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no dependency has the type " + type.getName()));
    }
}
