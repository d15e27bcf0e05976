/* How gcc describes an object file's counters to its runtime. */
#ifndef RUNTIME_GCOV_GCC_UNITS_H
#define RUNTIME_GCOV_GCC_UNITS_H

#include <stdint.h>

/* These mirror gcov_ctr_info, gcov_fn_info and gcov_info in gcc's libgcov.h. */
struct gcc_series {
    uint32_t count;
    uint64_t *values;
};

struct gcc_function {
    const struct gcc_unit *owner;
    uint32_t identity[3];
    struct gcc_series series[];
};

struct gcc_unit {
    uint32_t version;
    struct gcc_unit *next;
    uint32_t stamp_and_checksum[]; /* then the name, a merger for each kind, and the functions */
};

struct gcc_functions {
    unsigned count;
    const struct gcc_function *const *items;
};

#endif
