/* --explain and --list-targets. Neither needs a compiler to be installed. */
#ifndef DRIVER_EXPLAIN_H
#define DRIVER_EXPLAIN_H

#include "driver/command/request.h"

void explain(const struct request *request);
void list_targets(const struct request *request);

#endif
