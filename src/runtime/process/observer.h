/* Talks to the observer of `profcc-data run`. */
#ifndef RUNTIME_PROCESS_OBSERVER_H
#define RUNTIME_PROCESS_OBSERVER_H

#include "format/observer.h"

#include <stdbool.h>

/* Offers this process for tracing, if there is an observer. True if it is traced from now on. */
bool pcc_observer_ask(void);

void pcc_observer_notify(enum observer_notice notice);

#endif
