/* What clang puts into an instrumented module. PROFCC_RAW_FORMAT says which layout it has. */
#ifndef RUNTIME_LLVM_SECTIONS_H
#define RUNTIME_LLVM_SECTIONS_H

#include "format/profraw.h"
#include "os/text.h"

enum {
    VALUE_KINDS = PROFRAW_VALUE_KINDS(PROFCC_RAW_FORMAT)
};

#define SINCE_7(field) field
#if PROFCC_RAW_FORMAT >= 9
#define SINCE_9(field) field
#else
#define SINCE_9(field)
#endif
#if PROFCC_RAW_FORMAT >= 11
#define SINCE_11(field) field
#else
#define SINCE_11(field)
#endif
#define RECORD_NUMBER(since, name, bits) SINCE_##since(_Alignas((bits) / 8) uint##bits##_t name;)
#define RECORD_POINTER(since, name) SINCE_##since(uintptr_t name;)
#define RECORD_PER_KIND(since, name, bits) SINCE_##since(uint##bits##_t name[VALUE_KINDS];)

struct record {
    PROFRAW_RECORD(RECORD_NUMBER, RECORD_POINTER, RECORD_PER_KIND)
};

struct vtable_record {
    _Alignas(8) uint64_t name_hash;
    uintptr_t address;
    uint32_t size;
};

struct range {
    char *start;
    size_t size;
};

struct pcc_sections {
    struct range records, counters, bitmap, names, vtables, vtable_names;
    uint64_t version;      /* the version word of PGO objects; 0 if there is none */
    bool per_thread;       /* some code takes its bias from thread-local storage */
    bool fixed_bias;       /* some code reaches that storage without a call of __tls_get_addr */
    bool sees_first_count; /* so a thread needs no segment at its start; tls_elf.c sets this */
    bool may_race;         /* some code counts, without atomics, where other threads do */
    bool is_atomic;        /* all code counts atomically, as it was compiled */
    bool has_other_code;   /* some code has no bias for each thread */
    bool manual; /* the program defines __llvm_profile_runtime, to write its profile itself */
    const char *pattern; /* the file name given at build time, or NULL */
};

/* Set by pcc_sections_find. */
extern struct pcc_sections pcc_sections;

void pcc_sections_find(void);

/* Makes relocated code count at these distances from the sections. */
void pcc_sections_set_bias(intptr_t counters, intptr_t bitmap);

/* Each thread's own biases. With 0, as at a thread's start, it counts in the sections themselves.
 */
struct thread_bias {
    int64_t counters, bitmap;
};

/* The calling thread's; NULL unless the module is per_thread. */
struct thread_bias *pcc_sections_thread_bias(void);

/* If not 0, where that is from the thread pointer. Only tls_elf.c sets it. */
extern intptr_t pcc_thread_bias_offset;

/* Whether any object in the module was compiled with counter relocation, as far as can be told. */
bool pcc_sections_are_relocatable(void);

/* The record after `previous`, or the first one after NULL. Linkers may pad between records. */
static inline struct record *next_record(struct record *previous)
{
    const struct range *all = &pcc_sections.records;
    char *at = previous ? (char *)(previous + 1) : all->start;
    for (; at + offsetof(struct record, sites) < all->start + all->size; at += 8)
        if (((struct record *)(void *)at)->name_hash)
            return (void *)at;
    return NULL;
}

/* Where a record's pointer leads, as an offset into a section. */
static inline uintptr_t record_offset(const struct record *record, uintptr_t pointer,
                                      const struct range *section)
{
#if defined _WIN64 && PROFCC_RAW_FORMAT >= 8
    pointer = (uintptr_t)(intptr_t)(int32_t)pointer; /* COFF relocates only its low half */
#endif
    return pointer + (PROFCC_RAW_FORMAT >= 8 ? (uintptr_t)record : 0) - (uintptr_t)section->start;
}

#endif
