/* Linked last, these empty sections align both ends of the counters and of the bitmaps to a page,
 * so that the profile can be mapped over them. The runtime checks that the linker obliged. */
#include "format/sections.h"

#define TEXT(number) #number
#define PAD(section, bytes)                                                                        \
    ".pushsection " section ",\"awR\",%progbits\n.balign " TEXT(bytes) "\n.popsection\n"

__asm__(PAD(ELF_COUNTERS, PROFCC_PAGE_SIZE));
#if PROFCC_RAW_FORMAT >= 9
__asm__(PAD(ELF_BITMAP, PROFCC_PAGE_SIZE));
#endif

const char pcc_llvm_pages = 1;
