/* Gives each record of a profile the mapping of its own function.
 * A linker keeps one mapping for each name, but may keep several functions of that name: static
 * ones from files of one name, a weak one beside a strong one, or one source built twice. The
 * mapping that it keeps is the first, and the others are still in the object files. */
#ifndef TOOL_COLLECT_LLVM_PAIRING_H
#define TOOL_COLLECT_LLVM_PAIRING_H

#include "tool/read/profraw/profile.h"
#include "tool/store/llvm/artefacts.h"

struct pair {
    const struct mapped_function *function; /* NULL if the record's mapping has been lost */
    const struct function_record *record;   /* NULL if the function has none, and so never ran */
};

struct pairs {
    struct pair *items;
    size_t count;
};

/* Records of code that was compiled without a mapping are left out. `linked_at` is the time of the
 * binary, which no object that went into it is newer than. */
struct pairs pairs_make(const struct mapping *mapping, const struct segment *segment,
                        struct artefacts *artefacts, uint64_t linked_at);

#endif
