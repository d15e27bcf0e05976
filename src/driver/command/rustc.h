/* What a rustc command asks for. */
#ifndef DRIVER_COMMAND_RUSTC_H
#define DRIVER_COMMAND_RUSTC_H

#include "driver/command/classify.h"

struct rust_job {
    bool compiles; /* to machine code, which questions and `cargo check` do not */
    bool links;
    bool names_libraries; /* which may have counters although the crate has none */
    bool is_build_tool;   /* a build script or a procedural macro */
    bool is_of_macros;    /* a crate of procedural macros, even if it is built for its unit tests */
    enum choice coverage;
    bool generates_profile, uses_profile;
    bool chooses_debug_level, strips_debug;
    bool has_bare_linker;        /* one that is not a C compiler */
    const char *toolchain;       /* rustup's "+NAME", or NULL */
    const char *target, *linker; /* or NULL */
    const char *input;           /* the crate's root, or NULL */
    const char *dependency_file; /* the .d file that it writes, or NULL */
    struct list llvm_options;
};

/* Replaces each @FILE with its lines. A file that cannot be read is left for rustc to report. */
struct list rust_expand(struct list arguments);

struct rust_job rust_classify(struct list words);

#endif
