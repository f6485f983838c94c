package org.tablehaul.util;

import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.AccessorNamingStrategy;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.DefaultAccessorNamingStrategy;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Restricts a record's JSON properties to its components. By default Jackson also serializes each {@code getX} and
 * {@code isX} method, so adding one would change a stored format or a job ID.
 */
final class RecordComponentNaming extends DefaultAccessorNamingStrategy.Provider {
    @Override
    public AccessorNamingStrategy forRecord(MapperConfig<?> config, AnnotatedClass recordClass) {
        List<String> componentNames = Stream.of(recordClass.getRawType().getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        return new AccessorNamingStrategy.Base() {
            @Override
            public @Nullable String findNameForRegularGetter(AnnotatedMethod method, String name) {
                return componentNames.contains(name) ? name : null;
            }
        };
    }
}
