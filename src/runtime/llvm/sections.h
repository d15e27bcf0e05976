/* What clang puts into an instrumented module. PROFCC_RAW_FORMAT says which layout it has. */
#ifndef RUNTIME_LLVM_SECTIONS_H
#define RUNTIME_LLVM_SECTIONS_H

#include "format/profraw.h"
#include "runtime/text.h"

enum {
    VALUE_KINDS = PROFCC_RAW_FORMAT >= 10 ? 3 : 2
};

/* One per function, in memory and in the file. */
struct record {
    _Alignas(8) uint64_t name_hash;
    uint64_t structure_hash;
    uintptr_t counters; /* relative to the record from format 8 on */
#if PROFCC_RAW_FORMAT >= 11
    uintptr_t uniform_counters;
#endif
#if PROFCC_RAW_FORMAT >= 9
    uintptr_t bitmap;
#endif
    uintptr_t function;
    uintptr_t values; /* the runtime's to use: in memory, the offset of its block in the segment */
    uint32_t counter_count;
    uint16_t sites[VALUE_KINDS];
#if PROFCC_RAW_FORMAT >= 10
    uint16_t wave_size; /* padding before format 11 */
#endif
#if PROFCC_RAW_FORMAT >= 9
    uint32_t bitmap_bytes;
#endif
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
    uint64_t version;    /* the version word of PGO objects; 0 if there is none */
    const char *pattern; /* the file name given at build time, or NULL */
};

/* Set by pcc_sections_find. */
extern struct pcc_sections pcc_sections;

void pcc_sections_find(void);

/* Makes relocated code count at these distances from the sections. */
void pcc_sections_set_bias(intptr_t counters, intptr_t bitmap);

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
#ifdef _WIN64
    pointer = (uintptr_t)(intptr_t)(int32_t)pointer; /* COFF relocates only its low half */
#endif
    return pointer + (PROFCC_RAW_FORMAT >= 8 ? (uintptr_t)record : 0) - (uintptr_t)section->start;
}

#endif
