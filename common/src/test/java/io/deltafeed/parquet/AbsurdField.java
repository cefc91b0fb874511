package io.deltafeed.parquet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TFieldIdEnum;

/** Changes one field, at any depth of a Thrift struct, so that the struct is still well formed but no longer true. */
final class AbsurdField {
    private static final int MAX_FIELD_ID = 20;
    private static final Set<String> OPTIONAL_STRUCTS =
            Set.of("meta_data", "logicalType", "data_page_header", "data_page_header_v2", "dictionary_page_header");

    private final Random random;
    /** By the field's name, so that the fields that a file has thousands of do not crowd out the others. */
    private final Map<String, List<Runnable>> changes = new TreeMap<>();

    private AbsurdField(Random random) {
        this.random = random;
    }

    static void putInto(TBase<?, ?> struct, Random random) {
        AbsurdField absurd = new AbsurdField(random);
        absurd.collect(struct);
        Damage.pick(Damage.pick(List.copyOf(absurd.changes.values()), random), random)
                .run();
    }

    private <F extends TFieldIdEnum> void collect(TBase<?, F> struct) {
        for (int id = 1; id <= MAX_FIELD_ID; id++) {
            F field = struct.fieldForId(id);
            if (field == null || !struct.isSet(field) || field.getFieldName().endsWith("statistics")) {
                continue;
            }
            Object value = struct.getFieldValue(field);
            if (!(value instanceof TBase) || OPTIONAL_STRUCTS.contains(field.getFieldName())) {
                changes.computeIfAbsent(struct.getClass().getSimpleName() + field, name -> new ArrayList<>())
                        .add(() -> struct.setFieldValue(field, absurd(value)));
            }
            for (Object inner : value instanceof List<?> list ? list : List.of(value)) {
                if (inner instanceof TBase<?, ?> innerStruct) {
                    collect(innerStruct);
                }
            }
        }
    }

    private Object absurd(Object value) {
        if (value instanceof Long number) {
            return absurdNumber(number, Long.MAX_VALUE);
        } else if (value instanceof Integer number) {
            return (int) absurdNumber(number, Integer.MAX_VALUE);
        } else if (value instanceof Boolean flag) {
            return !flag;
        } else if (value instanceof Enum<?> constant) {
            return Damage.pick(List.of(constant.getDeclaringClass().getEnumConstants()), random);
        } else if (value instanceof String) {
            return Damage.pick(List.of("", "c0", "value", "metadata", "typed_value", "array", "add"), random);
        } else if (value instanceof List<?> list && !list.isEmpty()) {
            List<Object> changed = new ArrayList<>(list);
            int index = random.nextInt(list.size());
            switch (random.nextInt(4)) {
                case 0 -> changed.clear();
                case 1 -> changed.remove(index);
                case 2 -> changed.add(list.get(index));
                default -> Collections.swap(changed, 0, index);
            }
            return changed;
        }
        return value instanceof TBase ? null : value;
    }

    private long absurdNumber(long valid, long max) {
        return Damage.pick(
                List.of(0L, -1L, valid - 1, valid + 1, 2 * valid, valid / 2, 20_000_000L, 100_000_000L, max, -max - 1),
                random);
    }
}
