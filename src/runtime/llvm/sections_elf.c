#include "runtime/llvm/sections.h"

#include "format/sections.h"
#include "format/signature.h"
#include "runtime/process/prefixes.h"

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
int64_t pcc_unused_bias, pcc_unused_bitmap_bias;
OPTIONAL extern int64_t __llvm_profile_counter_bias __attribute__((alias("pcc_unused_bias")));
OPTIONAL extern int64_t __llvm_profile_bitmap_bias __attribute__((alias("pcc_unused_bitmap_bias")));

/* Objects refer to this on some targets. A program that defines it wants no profile at exit. */
static int unused_hook;
OPTIONAL extern int __llvm_profile_runtime __attribute__((alias("unused_hook")));

/* Objects name the thread's biases by these symbols: see driver/plan/llvm_threads.c. A linker
 * rewrites the ways to one symbol into each other, so those from shared code have their own. */
__thread struct thread_bias pcc_thread_bias;
#define BIAS_SYMBOL(name, offset)                                                                  \
    ".globl " name "\n.hidden " name "\n.type " name ",%tls_object\n.set " name                    \
    ",pcc_thread_bias+" #offset "\n"
__asm__(BIAS_SYMBOL(THREAD_COUNTER_BIAS, 0) BIAS_SYMBOL(THREAD_COUNTER_BIAS SHARED_CODE, 0)
            BIAS_SYMBOL(THREAD_BITMAP_BIAS, 8) BIAS_SYMBOL(THREAD_BITMAP_BIAS SHARED_CODE, 8));
intptr_t pcc_thread_bias_offset;

OPTIONAL extern const char per_thread_mark[] __asm__(PER_THREAD_MARK);
OPTIONAL extern const char fixed_bias_mark[] __asm__(FIXED_BIAS_MARK);
OPTIONAL extern const char atomic_mark[] __asm__(ATOMIC_MARK);

PCC_PROOF("1b", "1b");

struct pcc_sections pcc_sections;

/* Where gold has made a missing mark the load address, it starts as an ELF file does. */
static bool is_marked(const char *volatile mark)
{
    return mark && *mark == 'p';
}

static bool has_plain_bias(void)
{
    int64_t *volatile bias = &__llvm_profile_counter_bias;
    return bias != &pcc_unused_bias;
}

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
    pcc_sections.per_thread = is_marked(per_thread_mark);
    pcc_sections.fixed_bias = is_marked(fixed_bias_mark);
    pcc_sections.may_race =
        !is_marked(atomic_mark) && (!pcc_sections.per_thread || has_plain_bias());
    pcc_sections.is_atomic = !pcc_sections.may_race && !pcc_sections.per_thread;
    pcc_sections.has_other_code = is_marked(atomic_mark) || pcc_sections.may_race;
    int *volatile hook = &__llvm_profile_runtime;
    pcc_sections.manual = hook != &unused_hook;
}

void pcc_sections_set_bias(intptr_t counters, intptr_t bitmap)
{
    __llvm_profile_counter_bias = counters;
    __llvm_profile_bitmap_bias = bitmap;
}

bool pcc_sections_are_relocatable(void)
{
    /* Context-sensitive PGO is instrumented in the linker, after our definition has won. */
    return has_plain_bias() || pcc_sections.per_thread || pcc_sections.version & PROFRAW_CONTEXT;
}

struct thread_bias *pcc_sections_thread_bias(void)
{
    if (!pcc_sections.per_thread)
        return NULL;
#ifdef __x86_64__
    if (pcc_thread_bias_offset) {
        char *thread_pointer;
        __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
        return (void *)(thread_pointer + pcc_thread_bias_offset);
    }
#endif
    return &pcc_thread_bias;
}
