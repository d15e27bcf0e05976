/* The target table: data/targets.yaml, with the user's PROFCC_TARGETS in front. */
#ifndef DRIVER_TARGET_TABLE_H
#define DRIVER_TARGET_TABLE_H

#include "base/text.h"

/* The columns of the table: the compilers, and clang once more for its --coverage. */
enum family {
    FAMILY_CLANG,
    FAMILY_GCC,
    FAMILY_CLANG_GCOV,
    FAMILY_RUSTC,
    FAMILY_COUNT
};
enum mechanism {
    MECHANISM_NONE,
    MECHANISM_RELOCATE,
    MECHANISM_REMAP,
    MECHANISM_COPY /* by a timer; tables and JSON spell it "snapshot" */
};
enum runtime {
    RUNTIME_NONE,
    RUNTIME_PROFCC,
    RUNTIME_TOOLCHAIN
};
enum tested {
    TESTED_NOT,
    TESTED_LINKED,
    TESTED_EMULATED,
    TESTED_RUN
};
/* How threads count. */
enum threading {
    THREADS_SHARED,
    THREADS_ATOMIC,
    THREADS_SEPARATE /* each in a segment of its own */
};
enum format {
    FORMAT_UNKNOWN,
    FORMAT_ELF,
    FORMAT_COFF,
    FORMAT_MACHO,
    FORMAT_XCOFF,
    FORMAT_GOFF,
    FORMAT_WASM,
    FORMAT_PTX,
    FORMAT_SPIRV,
};

enum linker_style {
    STYLE_GNU,
    STYLE_MSVC
};

/* The parts of a triple, in the order they are written. */
enum part {
    PART_ARCH,
    PART_VENDOR,
    PART_OS,
    PART_ENVIRONMENT,
    PART_FORMAT,
    PART_COUNT
};

/* The words for each enum above, in its order and ending with NULL. */
extern const char *const family_names[],
    *const mechanism_names[], *const runtime_names[], *const tested_names[],
                                                          *const format_names[],
                                                              *const part_names[],
                                                                  *const threading_names[];

/* What one compiler family can do on a target. */
struct support {
    enum mechanism mechanism;
    enum runtime runtime;
    enum tested tested;
    enum threading threads; /* where no flag chooses */
    const char *reason;     /* NULL when the row leaves this family to later rows */
};

struct row {
    const char *name;
    const char *file;
    size_t line;
    struct list match[PART_COUNT]; /* patterns; an empty list matches anything */
    enum format format;
    enum linker_style linker_style;
    unsigned long page_size; /* the largest that the target's kernels use */
    struct support support[FAMILY_COUNT];
};

/* keys.items[i] stands for values.items[i]. The first of equal keys counts. */
struct dictionary {
    struct list keys, values;
};

struct table {
    struct row *rows;
    size_t row_count;
    struct list words[PART_COUNT]; /* patterns, including those that rows match on */
    struct dictionary aliases, default_environments;
};

/* Adds a file's content after what the table holds. Returns NULL, or "file:line: problem". */
const char *table_add(struct table *table, const char *file, struct bytes yaml);

/* The user's table, if any, then the built-in one. A faulty table is fatal. */
const struct table *table_load(void);

#endif
