/* mold puts LTO's output after pages_elf.c, so the counters do not end on a page. But it sorts
 * sections by name, and nothing can come between theirs and these, which start a new page. */
#include "format/sections.h"

#define TEXT(number) #number
#define FENCE(section, bytes)                                                                      \
    ".pushsection " section ",\"awR\",%progbits\n.balign " TEXT(bytes) "\n.byte 0\n.popsection\n"

__asm__(FENCE(ELF_COUNTERS ELF_FENCE, PROFCC_PAGE_SIZE));
#if PROFCC_RAW_FORMAT >= 9
__asm__(FENCE(ELF_BITMAP ELF_FENCE, PROFCC_PAGE_SIZE));
#endif

const char pcc_llvm_fences = 1;
