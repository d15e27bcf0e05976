/* Value profiles and timestamps, kept in the segment as they happen.
 * Each site has a fixed number of slots there, so the file's layout never changes. */
#ifndef RUNTIME_LLVM_VALUES_H
#define RUNTIME_LLVM_VALUES_H

#include "runtime/llvm/sections.h"
#include "runtime/process/module.h"

/* Call and vtable sites keep 24 values, as the toolchain's runtime does.
 * Size sites have a slot for each of LLVM's size ranges. */
enum {
    TARGET_SLOTS = 24,
    SIZE_SLOTS = 22
};

static inline size_t slots_per_site(int kind)
{
    return kind == VALUE_MEMORY_SIZE ? SIZE_SLOTS : TARGET_SLOTS;
}

/* What precedes one kind's slots: the kind, its number of sites, and a length for each. */
static inline size_t kind_header_bytes(size_t sites)
{
    return 8 + (size_t)pcc_round_up(sites, 8);
}

/* Not zero if the function has a value site. */
static inline unsigned any_sites(const struct record *record)
{
    unsigned any = 0;
    for (int kind = 0; kind < VALUE_KINDS; kind++)
        any |= record->sites[kind];
    return any;
}

static inline size_t value_block_bytes(const struct record *record)
{
    size_t size = 0;
    for (int kind = 0; kind < VALUE_KINDS; kind++)
        if (record->sites[kind])
            size += kind_header_bytes(record->sites[kind]) +
                    record->sites[kind] * slots_per_site(kind) * sizeof(struct profraw_value);
    return size ? 8 + size : 0;
}

/* Addresses change from run to run, so the file knows a function by its offset in the module.
 * One that the loader bound to another module's copy gets a number past the module's end. */
static inline uintptr_t value_of_function(const struct record *record, size_t index)
{
    uintptr_t offset = record->function - pcc_module.start;
    if (!record->function)
        return 0;
    return offset < pcc_module.size ? offset : pcc_module.size + 1 + index;
}

/* Gives each record its place in the segment. Needs the layout. */
void pcc_values_prepare(void);

/* Writes a record's empty block. */
void pcc_values_write(char *segment, const struct record *record);

/* Starts to record in `segment`, with what happened before there was one. NULL stops. */
void pcc_values_start(char *segment);
void pcc_values_free(void);

/* Adds the counts that `from` has beyond those of `base`. */
void pcc_values_add(char *to, const char *from, const char *base);

/* What instrumented code calls. */
void __llvm_profile_instrument_target(uint64_t address, void *record, uint32_t site);
void __llvm_profile_instrument_target_value(uint64_t value, void *record, uint32_t site,
                                            uint64_t count);
void __llvm_profile_instrument_memop(uint64_t size, void *record, uint32_t site);
void __llvm_profile_set_timestamp(uint64_t *slot);

#endif
