/* What planning knows of a command, and what it decides. The planning files open no file and run no
 * program themselves: what takes either, they ask of a `struct toolchain`. */
#ifndef DRIVER_PLAN_PLAN_H
#define DRIVER_PLAN_PLAN_H

#include "driver/command/classify.h"
#include "driver/command/inputs.h"
#include "driver/command/rust_link.h"
#include "driver/target/target.h"

#define WITHOUT_CONTINUOUS "build with -fno-profile-continuous to get a profile at exit only"

/* One variant of the runtime. The compiler that builds it need not be the one that instrumented. */
struct runtime_recipe {
    const char *format;       /* of the data, which names the runtime in runtime/sources.txt */
    const char *system;       /* as that file names it */
    const char *instrumenter; /* the compiler whose counters it serves, for the data to name */
    const struct compiler *builder;
    const char *archive; /* the file's name */
    struct list flags;
};

struct facts;

struct toolchain {
    /* These give the path of a file that they have made. */
    const char *(*runtime)(const struct facts *facts, const struct runtime_recipe *recipe);
    const char *(*file)(const char *name, const char *content);
    struct linker (*linker)(const struct facts *facts);

    /* The path of a bitcode file, compiled from LLVM's assembly language. */
    const char *(*bitcode)(const struct facts *facts, const char *name, const char *source);

    /* For a path or -lNAME that is bitcode with one bias for all threads: the path of a copy in
     * which that bias has another name. NULL for any other word. */
    const char *(*renamed_copy)(const struct facts *facts, const char *word);

    /* The same for a static library of Rust: a copy without the toolchain's runtime. */
    const char *(*copy_without_runtime)(const struct facts *facts, const char *word);

    /* A path to a program under another name. */
    const char *(*alias)(const char *program, const char *name);
};

enum demand {
    DEMAND_NONE,
    DEMAND_INPUTS,   /* no flag, but instrumented objects are linked */
    DEMAND_IMPLICIT, /* an instrumentation flag alone */
    DEMAND_EXPLICIT, /* -fprofile-continuous or PROFCC_CONTINUOUS=1 */
};

struct facts {
    struct job job;
    enum demand demand;
    unsigned input_traits;
    struct incompatible_inputs incompatible;
    struct compiler compiler;          /* the one that runs the command */
    const struct rust_link *rust_link; /* if that compiler is rustc's linker */
    const char *instrumenter; /* with raw_format, where that is another compiler; else NULL */
    int raw_format;
    struct target target;
    const char *own_path;
    bool remote;          /* a launcher may compile on another machine, which lacks the cache */
    bool link_is_unknown; /* the flags are for a link that profcc will not see */
    const struct toolchain *toolchain;
};

/* What the driver writes into the output's proof after a link: see format/increments.h. */
enum proving {
    PROVING_NONE,
    PROVING_WANTED,
    PROVING_DECLINED
};

struct plan {
    struct command *command;
    enum mechanism mechanism;
    enum runtime runtime;
    const char *reason;  /* why that mechanism, or why none */
    const char *way_out; /* with MECHANISM_NONE: what the user can do */
    const char *warning;
    bool stops; /* with MECHANISM_NONE: the command must not run, whoever asked */
    bool relocation, percent_c;
    bool repairs_inputs; /* the command has to run on repaired copies of its objects */
    bool writes_gcno, writes_mapping, lists_rust_sources;
    enum threading threads;
    const char *threads_reason;
    enum proving proving;
    struct list compile_flags;
    struct list thread_flags;     /* further compile flags, which name a file in the cache */
    struct list early_link_flags; /* go first, so that the user's own win */
    struct list link_flags;       /* go last */
};

/* One way in which code comes to have counters. Each has a file, and a row in make.c. */
struct instrumentation {
    enum family instrumenter; /* whose column of the target table applies */
    bool (*applies)(const struct facts *facts);

    /* Starts from the mechanism and the runtime of that column. */
    void (*plan)(const struct facts *facts, struct plan *plan);
};

extern const struct instrumentation rust_link_instrumentation, gcc_instrumentation,
    gcc_objects_instrumentation, clang_gcov_instrumentation, llvm_instrumentation;

/* A plan with the mechanism and the runtime of one column of the target table. */
struct plan plan_start(const struct facts *facts, enum family column, struct command *command);

/* The format of the raw profiles that the link's runtime is to write. */
int plan_raw_format(const struct facts *facts);

/* Puts copies in place of the link's files, where `copy` gives one for a path or a -lNAME. */
void plan_replace_inputs(const struct facts *facts, struct plan *plan,
                         const char *(*copy)(const struct facts *facts, const char *word));

bool plan_is_msvc(const struct facts *facts);
bool plan_is_mingw(const struct facts *facts);
bool plan_is_x86_64_linux(const struct facts *facts);

/* Adds `flag` to a coverage build that `profcc-data run` could observe, unless the user has chosen
 * a level of debug information. Returns whether it is such a build. */
bool plan_line_tables(const struct facts *facts, struct plan *plan, const char *flag);

/* A `way_out` of NULL stands for WITHOUT_CONTINUOUS. */
void plan_refuse(struct plan *plan, const char *reason, const char *way_out);

/* For a link that has both clang's counters and gcc's. */
void plan_refuse_mixture(const struct facts *facts, struct plan *plan);

#endif
