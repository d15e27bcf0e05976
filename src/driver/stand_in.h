/* profcc as the linker that clang runs for MinGW. Only there are all of a link's objects known.
 * It hands GNU ld repaired copies of them, and never changes the user's files. */
#ifndef DRIVER_STAND_IN_H
#define DRIVER_STAND_IN_H

#include "base/text.h"

/* Followed by the real linker's path. */
#define STAND_IN_OPTION "--profcc-linker="

/* Returns only if `words`, this process's command line, is not a link with STAND_IN_OPTION. */
void stand_in_if_asked(struct list words);

#endif
