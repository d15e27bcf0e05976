/* Asks rustc what it is. The answer is cached. */
#ifndef DRIVER_TARGET_RUSTC_H
#define DRIVER_TARGET_RUSTC_H

#include "driver/target/probe.h"

/* `major` is that of its LLVM. `toolchain` is rustup's "+NAME" and `target` is the value of
 * --target; either may be NULL. If rustc fails or is something else, the result is not `known`. */
struct compiler probe_rustc(const char *path, const char *toolchain, const char *target);

#endif
