/* The module that this copy of the runtime is linked into: a program or a shared library.
 * Each module has a hidden copy of its own. */
#ifndef RUNTIME_MODULE_H
#define RUNTIME_MODULE_H

#include "runtime/text.h"

/* Makes `function` run before the program's constructors. Order 1 goes before order 2. */
#define PCC_AT_START(order, function)                                                              \
    __attribute__((used, section(".init_array.0000" #order),                                       \
                   aligned(sizeof(void *)))) static void (*function##_entry)(void) = function

/* Makes `function` run after the module's destructors. */
#define PCC_AT_END(function)                                                                       \
    __attribute__((used, section(".fini_array.00002"), aligned(sizeof(void *)))) static void (     \
        *function##_entry)(void) = function

/* A definition that gives way to the program's own. */
#define PCC_REPLACEABLE __attribute__((weak))

struct pcc_module {
    uintptr_t start, size; /* of its image in memory */
    const unsigned char *build_id;
    size_t build_id_size; /* 0 if it has none */
};

/* Set by pcc_module_find. */
extern struct pcc_module pcc_module;

void pcc_module_find(void);
void pcc_module_path(struct pcc_text *path);

/* Differs between builds: from the build id, or without one, from the code itself. */
uint64_t pcc_module_fingerprint(void);

/* Call once the module has a mapping. `in_child` runs in each forked child. */
void pcc_module_watch(void (*in_child)(void));

/* Call once, at the module's end. True only if dlclose is surely unloading it. At exit, other
 * threads may still be counting, so mappings must stay. */
bool pcc_module_is_unloading(void);

/* Whether the process may give up its access to files later on, as servers started by root do. */
bool pcc_module_may_lose_access(void);

/* Whether paths no longer mean what they did at start-up, as after chroot. */
bool pcc_module_is_confined(void);

#endif
