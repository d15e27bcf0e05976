/* A late writer may count in this module's journal once it has been folded: code that runs after
 * the module's destructors, another thread, or a child that ran no handler of fork. */
#ifndef RUNTIME_GCOV_LATE_WRITERS_H
#define RUNTIME_GCOV_LATE_WRITERS_H

#include <stdbool.h>

/* Call once. */
void pcc_late_writers_start(void);

/* At the module's end: has `finish` called after all destructors, if that is sure to work.
 * Otherwise it returns false, and notes whether some may be still to come. */
bool pcc_late_writers_defer(void (*finish)(void *unused), bool is_unloading);

#endif
