/* The module that this copy of the runtime is linked into: a program or a shared library.
 * Each module has a hidden copy of its own. */
#ifndef RUNTIME_PROCESS_MODULE_H
#define RUNTIME_PROCESS_MODULE_H

#include "os/text.h"

/* PCC_AT_START makes a function run before the program's constructors, in the order of their
 * digits. PCC_LIFETIME runs `start` at order 2, and `end` after the module's destructors.
 * PCC_PULLED_BY defines the symbol by which the driver asks for an archive member. The
 * linker keeps its text whatever else it drops. */
#ifdef _WIN32
#define PCC_AT_START(order, function)                                                              \
    static int function##_call(void)                                                               \
    {                                                                                              \
        function();                                                                                \
        return 0;                                                                                  \
    }                                                                                              \
    __attribute__((used, section(".CRT$XIB" #order))) static int (*const function##_entry)(void) = \
        function##_call
#define PCC_LIFETIME(start, end)                                                                   \
    static void start##_and_plan_end(void)                                                         \
    {                                                                                              \
        start();                                                                                   \
        pcc_module_at_end(end);                                                                    \
    }                                                                                              \
    PCC_AT_START(2, start##_and_plan_end)
void pcc_module_at_end(void (*function)(void));

/* Whether ExitProcess has ended the other threads. */
bool pcc_process_is_ending(void);
#else
/* A module's ELF note of that type leads to a hidden variable of its own. This gives the first one
 * in any loaded module that is `wanted`; or NULL. */
void *pcc_module_find_noted(uint32_t type, bool (*wanted)(void *variable));

/* The content of such a note in one image; or NULL. */
const void *pcc_image_note(uintptr_t bias, const void *program_headers, size_t count,
                           uint32_t type);
const void *pcc_module_note(uint32_t type);
bool pcc_program_has_note(uint32_t type);

/* The header of the module's own loaded segment that holds the address; or NULL. */
const void *pcc_module_segment(const void *address, uintptr_t *bias);

bool pcc_module_is_program(void);
bool pcc_module_is_image(const void *program_headers);
bool pcc_program_has_started(void);

/* Whether it is a library that was loaded after the program had started. */
bool pcc_module_is_plugin(void);

/* Whether this module or the program takes one of these functions from a shared library. Each name
 * ends in a zero byte, and an empty one ends the list. */
bool pcc_module_imports(const char *names);

#define PCC_IN_TABLE(table, function)                                                              \
    __attribute__((used, section(table), aligned(sizeof(void *)))) static void (                   \
        *function##_entry)(void) = function
#define PCC_AT_START(order, function) PCC_IN_TABLE(".init_array.0000" #order, function)
#define PCC_LIFETIME(start, end)                                                                   \
    PCC_AT_START(2, start);                                                                        \
    PCC_IN_TABLE(".fini_array.00002", end)
#endif

#if defined _WIN32 && defined __i386__ /* some linkers put "_" before the name asked for */
#define PCC_PULLED_BY(name, text) const char name[] = text, name##_bare __asm__(#name) = 1
#else
#define PCC_PULLED_BY(name, text) const char name[] = text
#endif

struct pcc_module {
    uintptr_t start, size; /* of its image in memory */
    const unsigned char *build_id;
    size_t build_id_size; /* 0 if it has none */
};

/* Set by pcc_module_find. */
extern struct pcc_module pcc_module;

void pcc_module_find(void);
void pcc_module_path(struct pcc_text *path);

/* On ELF. It may come before pcc_module_find. */
struct dl_phdr_info;
void pcc_module_image(struct dl_phdr_info *image);

/* Differs between builds: from the build id, or without one, from the code itself. */
uint64_t pcc_module_fingerprint(void);

/* Call once. The two functions run around each fork. */
void pcc_module_watch(void (*before_fork)(void), void (*in_child)(void));

/* Call once, at the module's end. True only if dlclose is surely unloading it. At exit, other
 * threads may still be counting, so mappings must stay. */
bool pcc_module_is_unloading(void);

/* Whether the process may give up its access to files later on, as servers started by root do.
 * That is told from the program's imports, and from the module's own if they count. */
bool pcc_module_may_lose_access(bool counts_own_imports);

/* Remembers which folder a file of ours is in. */
void pcc_module_mark_folder(const char *path);

/* Whether that file's path now leads elsewhere, as after chroot or a mount over the folder. */
bool pcc_module_is_confined(const char *path);

#endif
