#include "runtime/llvm/sections.h"

#include "format/sections.h"

#define OPTIONAL __attribute__((weak, visibility("hidden")))
#define DECLARE(name, section)                                                                     \
    OPTIONAL extern char name##_start[] __asm__("__start_" section),                               \
        name##_stop[] __asm__("__stop_" section)
#define RANGE(name) between(name##_start, name##_stop)

DECLARE(data, ELF_RECORDS);
DECLARE(cnts, ELF_COUNTERS);
DECLARE(bits, ELF_BITMAP);
DECLARE(names, ELF_NAMES);
DECLARE(vtab, ELF_VTABLES);
DECLARE(vns, ELF_VTABLE_NAMES);
DECLARE(cnts0, ELF_COUNTERS ELF_FENCE);
DECLARE(bits0, ELF_BITMAP ELF_FENCE);

/* The objects' definitions come first on the link line, and win. Weak references would not do:
 * gold resolves a missing hidden one to the load address, not to zero. */
OPTIONAL volatile uint64_t __llvm_profile_raw_version;
OPTIONAL extern const char __llvm_profile_filename[];

/* In assembly so that it has no size, which GNU ld would compare with that of LTO's definition. */
__asm__(".pushsection .rodata\n.weak __llvm_profile_filename\n.hidden __llvm_profile_filename\n"
        "__llvm_profile_filename:\n.byte 0\n.popsection\n");

/* 64 bits wide on every target. */
static int64_t unused_bias;
OPTIONAL extern int64_t __llvm_profile_counter_bias __attribute__((alias("unused_bias")));
OPTIONAL int64_t __llvm_profile_bitmap_bias;

struct pcc_sections pcc_sections;

static struct range between(char *start, const char *stop)
{
    return (struct range){start, (uintptr_t)stop - (uintptr_t)start};
}

/* Takes in the padding up to a fence, if that starts on the next page: see fences_elf.c. */
static struct range up_to_fence(struct range section, struct range fence)
{
    uintptr_t end = (uintptr_t)section.start + section.size;
    bool adjoins = fence.size && (uintptr_t)fence.start == pcc_round_up(end, PROFCC_PAGE_SIZE);
    return section.size && adjoins ? between(section.start, fence.start) : section;
}

void pcc_sections_find(void)
{
    pcc_sections.records = RANGE(data);
    pcc_sections.counters = up_to_fence(RANGE(cnts), RANGE(cnts0));
    pcc_sections.bitmap = up_to_fence(RANGE(bits), RANGE(bits0));
    pcc_sections.names = RANGE(names);
    pcc_sections.vtables = RANGE(vtab);
    pcc_sections.vtable_names = RANGE(vns);
    pcc_sections.version = __llvm_profile_raw_version;
    pcc_sections.pattern = __llvm_profile_filename;
}

void pcc_sections_set_bias(intptr_t counters, intptr_t bitmap)
{
    __llvm_profile_counter_bias = counters;
    __llvm_profile_bitmap_bias = bitmap;
}

bool pcc_sections_are_relocatable(void)
{
    /* Context-sensitive PGO is instrumented in the linker, after our definition has won. */
    int64_t *volatile bias = &__llvm_profile_counter_bias;
    return bias != &unused_bias || pcc_sections.version & PROFRAW_CONTEXT;
}
