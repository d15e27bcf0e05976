/* profcc has rustc run it as the linker. One argument tells the link what the compile knew. */
#ifndef DRIVER_COMMAND_RUST_LINK_H
#define DRIVER_COMMAND_RUST_LINK_H

#include "base/text.h"

struct rust_link {
    const char *version; /* of rustc */
    int llvm_major;
    bool is_explicit;   /* continuous mode was asked for by name */
    bool is_build_tool; /* a build script or a procedural macro */
    const char *linker; /* the C compiler that rustc would have run */
};

const char *rust_link_word(const struct rust_link *link);

/* If rustc is calling its linker, takes that argument out and returns what it says; else NULL. */
const struct rust_link *rust_link_take(struct list *arguments);

#endif
