/* Linked in when the link's own flags say that threads count atomically. */
#include "format/signature.h"

__attribute__((weak)) extern const char atomic_mark[] __asm__(ATOMIC_MARK);
const char atomic_mark[] = ATOMIC_TEXT;
