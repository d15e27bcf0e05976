/* Decides what to add to a command. The real run, --dry-run and --explain all plan here.
 * Planning does no input or output of its own: it asks the workshop. */
#ifndef DRIVER_PLAN_H
#define DRIVER_PLAN_H

#include "driver/classify.h"
#include "driver/probe.h"
#include "driver/triple.h"

/* How to build one variant of the runtime. Paths are relative to src/. */
struct recipe {
    const char *name;    /* of the archive */
    struct list members; /* each an object: space-separated sources and MACRO=value words */
    struct list flags;
};

struct facts;

struct workshop {
    const char *(*runtime)(const struct facts *facts, const struct recipe *recipe);
    const char *(*file)(const char *name, const char *content);
    struct linker (*linker)(const struct facts *facts);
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
    struct compiler compiler;
    struct triple triple;
    const struct row *row;
    const char *own_path;
    const struct workshop *workshop;
};

struct plan {
    struct command *command;
    enum mechanism mechanism;
    enum runtime runtime;
    const char *reason;  /* why that mechanism, or why none */
    const char *way_out; /* with MECHANISM_NONE: what the user can do */
    const char *warning;
    bool relocation, percent_c;
    struct list compile_flags;
    struct list early_link_flags; /* go first, so that the user's own win */
    struct list link_flags;       /* go last */
};

/* `variable` is PROFCC_CONTINUOUS. DEMAND_INPUTS here means that the inputs are worth a look. */
enum demand plan_demand(const struct job *job, enum choice variable);

/* Edits `command`, unless the mechanism comes out as MECHANISM_NONE. */
struct plan plan_make(const struct facts *facts, struct command *command);

/* For the compiler families, which plan_make calls with the row's mechanism filled in. */
void plan_llvm(const struct facts *facts, struct plan *plan);
void plan_gcov(const struct facts *facts, struct plan *plan);

/* Links the runtime for objects that gcc instrumented. False if the linker is not up to it. */
bool plan_gcov_link(const struct facts *facts, struct plan *plan);

bool plan_is_msvc(const struct facts *facts);
bool plan_is_mingw(const struct facts *facts);
void plan_refuse(struct plan *plan, const char *reason, const char *way_out);
void plan_add_linker_word(struct list *flags, const char *word);

/* The runtime's archive, pulled in by `symbols`, and the libraries that it needs in turn. */
void plan_link_runtime(const struct facts *facts, struct plan *plan, const char *archive,
                       const char *symbols);

#endif
