/* One rustc command, from its words to its exit. */
#ifndef DRIVER_BUILD_RUST_H
#define DRIVER_BUILD_RUST_H

#include "driver/command/request.h"

/* Returns only if the request is to print the command. */
void build_rust(const struct request *request);

#endif
