/* LLVM's coverage mapping, which says what part of which source each counter stands for. This finds
 * its units and functions in a binary. It trusts nothing, and results point into the file or the
 * arena. */
#ifndef TOOL_READ_COVMAP_MAPPING_H
#define TOOL_READ_COVMAP_MAPPING_H

#include "binary/object.h"

struct mapped_unit {
    uint64_t reference; /* the hash of its list of files, by which its functions name it */
    struct bytes encoded;
    struct list files; /* the first is the compiler's folder */
};

struct mapped_function {
    uint64_t name_hash, structure_hash;
    const struct mapped_unit *unit;
    struct bytes encoded; /* for function_map.h */
};

/* Units are in the order of the link. */
struct mapping {
    struct object object;
    struct mapped_unit *units;
    size_t unit_count;
    struct mapped_function *functions;
    size_t function_count;
    struct bytes names;
    bool is_unreadable; /* there is a mapping, but opening it has failed */
    bool is_correlated; /* profiles lack some of the binary's records */
};

#define MAPPING_DAMAGED "its coverage mapping is damaged"

/* These return NULL, or what is wrong. Opening finds the units, and leaves their files unread. */
const char *mapping_open(struct bytes file, struct mapping *mapping);
const char *mapping_read_functions(struct mapping *mapping);

/* Whether the hash of some function's name passes the test. It is much quicker than reading them.
 */
bool mapping_has_function(const struct mapping *mapping,
                          bool (*test)(const void *context, uint64_t name_hash),
                          const void *context);

/* Whether a unit has the function without having compiled it. */
bool mapping_is_unused(const struct mapped_function *function);

struct names {
    struct hashed_name {
        uint64_t hash;
        const char *name;
    } *items;
    size_t count;
};

/* Reads the names of a profile or a mapping. False if they are damaged. */
bool names_read(struct bytes section, struct names *names);

/* NULL if no name has that hash. */
const char *names_find(struct names names, uint64_t hash);

/* Whether it is the code of an example in Rust's documentation, which has the lines of its comment.
 */
bool name_is_documentation_test(const char *name);

/* Without the name of the unit, which clang puts before that of a static function. */
const char *name_without_unit(const char *name);

#endif
