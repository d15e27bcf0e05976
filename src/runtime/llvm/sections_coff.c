/* The linker sorts the parts of a section by what follows "$", and clang's have "$M".
 * Compilers, assemblers and linkers all pad these markers differently, so nothing here depends on
 * where the first real item lies: the ranges take in the markers, and what reads them skips zeros.
 */
#include "runtime/llvm/sections.h"

#include "format/sections.h"

#define MARKER(name) __attribute__((used, section(name)))

MARKER(COFF_RECORDS "$A") static uint64_t records_start = 0;
MARKER(COFF_RECORDS "$Z") static uint64_t records_end = 0;
MARKER(COFF_COUNTERS "$A") static uint64_t counters_start = 0;
MARKER(COFF_COUNTERS "$Z") static uint64_t counters_end = 0;
MARKER(COFF_BITMAP "$A") static char bitmap_start = 0;
MARKER(COFF_BITMAP "$Z") static char bitmap_end = 0;

/* llvm-cov skips one byte and then wants a name. Zeros are fine only after one, so here is "_". */
MARKER(COFF_NAMES "$A") static const char names_start[] = {0, 1, 0, '_'};
MARKER(COFF_NAMES "$Z") static const char names_end[] = {0};

/* If no object defines one of these, default_coff.c does. Microsoft's linkers take archive members
 * in an order that could pull it in too early, but they can be given a last resort instead. */
#ifdef _MSC_VER
#ifdef _M_IX86
#define DEFAULT(name) _Pragma(TEXT(comment(linker, "/alternatename:_" #name "=___pcc" #name)))
#else
#define DEFAULT(name) _Pragma(TEXT(comment(linker, "/alternatename:" #name "=__pcc" #name)))
#endif
#define TEXT(words) #words
uint64_t __pcc__llvm_profile_raw_version = 0, __pcc__llvm_profile_filename = 0,
         __pcc__llvm_profile_counter_bias = 0, __pcc__llvm_profile_bitmap_bias = 0;
DEFAULT(__llvm_profile_raw_version)
DEFAULT(__llvm_profile_filename)
DEFAULT(__llvm_profile_counter_bias)
DEFAULT(__llvm_profile_bitmap_bias)
#endif
extern const uint64_t __llvm_profile_raw_version;
extern const char __llvm_profile_filename[];
extern int64_t __llvm_profile_counter_bias, __llvm_profile_bitmap_bias;

struct pcc_sections pcc_sections;

/* Through volatile, or the compiler would assume that a range ends with its first marker. */
static void set_range(struct range *range, const void *volatile start, const void *volatile end)
{
    range->start = (char *)start;
    range->size = (uintptr_t)end - (uintptr_t)start;
}

void pcc_sections_find(void)
{
    set_range(&pcc_sections.records, &records_start, &records_end);
    if (!next_record(NULL))
        return;
    set_range(&pcc_sections.counters, &counters_start, &counters_end);
    set_range(&pcc_sections.names, names_start + 1, names_end);
    if (PROFCC_RAW_FORMAT >= 9)
        set_range(&pcc_sections.bitmap, &bitmap_start, &bitmap_end);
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
    return true; /* a default cannot be told from the real thing */
}

struct thread_bias *pcc_sections_thread_bias(void)
{
    return NULL;
}
