/* profcc as the linker that clang runs for MinGW. Only there are all of a link's objects known.
 * It hands GNU ld repaired copies of them, and never changes the user's files. */
#ifndef DRIVER_TOOLCHAIN_LINKER_WRAPPER_H
#define DRIVER_TOOLCHAIN_LINKER_WRAPPER_H

#include "base/text.h"

/* Returns only if `words`, this process's command line, is not a link with LINKER_WRAPPER_OPTION.
 */
void wrap_linker_if_asked(struct list words);

/* Runs ld or gcc on repaired copies of the objects among its arguments, and exits as it does. */
_Noreturn void link_repaired(const char *linker, struct list link);

#endif
