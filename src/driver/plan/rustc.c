#include "driver/plan/rustc.h"

#include "base/path.h"
#include "driver/command/rust_link.h"
#include "driver/plan/llvm_options.h"
#include "driver/plan/threads.h"
#include "format/versions.h"

#include <string.h>

#define WITHOUT_PROFCC "set PROFCC_CONTINUOUS=0 to get a profile at exit only"

enum {
    FIRST_PGO_RELOCATION_LLVM = 15,
    FIRST_LINE_TABLES_LLVM = 17 /* older ones may be of a rustc that lacks the level */
};

static bool is_instrumented(const struct rust_job *job)
{
    return job->coverage == CHOICE_ON || job->generates_profile;
}

enum demand rust_demand(const struct rust_job *job, enum choice variable)
{
    if (variable == CHOICE_OFF || !job->compiles)
        return DEMAND_NONE;
    if (is_instrumented(job))
        return variable == CHOICE_ON ? DEMAND_EXPLICIT : DEMAND_IMPLICIT;
    if (job->is_build_tool)
        return DEMAND_NONE;
    if (job->is_of_macros) /* what its tests miss may have run in the compiler */
        return job->links ? DEMAND_INPUTS : DEMAND_NONE;
    if (variable == CHOICE_ON && job->coverage != CHOICE_OFF)
        return DEMAND_EXPLICIT;
    return job->links && job->names_libraries ? DEMAND_INPUTS : DEMAND_NONE;
}

/* The user's own occurrence of an LLVM option, or NULL. */
static const char *given_option(const struct rust_job *job, const char *name)
{
    for (size_t i = job->llvm_options.count; i-- > 0;) {
        const char *option = job->llvm_options.items[i];
        if (text_equal(text_field(option + strspn(option, "-"), "", "="), name))
            return option;
    }
    return NULL;
}

/* A repeated option is fatal in LLVM 14, and the user's value wins. */
static void add_llvm_option(const struct rust_job *job, struct plan *plan, const char *option)
{
    if (!given_option(job, text_field(option, "", "=")))
        list_add(&plan->compile_flags, text_format("-Cllvm-args=-%s", option));
}

static const char *relocation_fault(const struct facts *facts, const struct rust_job *job)
{
    const char *given = given_option(job, RELOCATION);
    if (given && text_matches_any(text_lower(given), "*=false *=0"))
        return "the command turns off -" RELOCATION;
    if (job->generates_profile && facts->compiler.major &&
        facts->compiler.major < FIRST_PGO_RELOCATION_LLVM)
        return text_format(
            "LLVM %d miscompiles counter relocation together with PGO instrumentation",
            facts->compiler.major);
    return NULL;
}

static const char *real_linker(const struct facts *facts, const struct rust_job *job)
{
    if (job->linker || !plan_is_mingw(facts))
        return job->linker ? job->linker : "cc";
    const char *arch = text_field(facts->target.triple.normal, "", "-");
    bool is_llvm = job->target && text_ends(job->target, "gnullvm");
    return text_format("%s-w64-mingw32-%s", arch, is_llvm ? "clang" : "gcc");
}

static void refuse_if_need_be(const struct facts *facts, const struct rust_job *job,
                              struct plan *plan)
{
    int major = facts->compiler.major;
    if (plan->mechanism == MECHANISM_NONE || plan->runtime != RUNTIME_PROFCC)
        plan_refuse(plan, plan->reason, WITHOUT_PROFCC);
    else if (major && (major < CLANG_OLDEST || major > CLANG_NEWEST))
        plan_refuse(
            plan,
            text_format("profcc does not know the profile format of LLVM %d, which rustc %s uses",
                        major, facts->compiler.version),
            WITHOUT_PROFCC);
    else if (job->uses_profile && !is_instrumented(job) && facts->demand == DEMAND_EXPLICIT)
        plan_refuse(plan, "rustc cannot add coverage to a build that has -Cprofile-use",
                    "unset PROFCC_CONTINUOUS");
    else if (job->has_bare_linker)
        plan_refuse(plan, "profcc builds its runtime with the linker, which has to be a C compiler",
                    "name one in -Clinker, and choose its linker with -Clink-arg=-fuse-ld=NAME");
    else if (major && text_matches(facts->target.triple.normal, "*-musl*") && !job->linker &&
             job->target && !strstr(PROFCC_HOST_TRIPLE, "musl"))
        plan_refuse(plan, "profcc builds its runtime with the linker, and cc lacks musl's headers",
                    "add -Clinker=musl-gcc");
}

/* Cargo strips a release build, and a death in it could not be placed. */
static void keep_lines(const struct facts *facts, const struct rust_job *job, struct plan *plan)
{
    int major = facts->compiler.major;
    if (!text_matches(facts->target.triple.normal, "*-linux*"))
        return;
    struct list passes = text_split(MERGING_PASSES, ' ');
    for (size_t i = 0; i < passes.count; i++)
        add_llvm_option(job, plan, text_format("%s=false", passes.items[i]));
    if (job->chooses_debug_level)
        return;
    list_add(&plan->compile_flags, major && major < FIRST_LINE_TABLES_LLVM
                                       ? "-Cdebuginfo=1"
                                       : "-Cdebuginfo=line-tables-only");
    if (job->strips_debug)
        list_add(&plan->compile_flags, "-Cstrip=none");
}

/* No pass keeps an atomic counter in a register. That leaves the two which count after a loop. */
static void plan_compile(const struct facts *facts, const struct rust_job *job, struct plan *plan)
{
    if (!is_instrumented(job))
        list_add(&plan->compile_flags, "-Cinstrument-coverage");
    if (plan->relocation)
        add_llvm_option(job, plan, RELOCATION);
    add_llvm_option(job, plan, "instrprof-atomic-counter-update-all");
    add_llvm_option(job, plan, "disable-loop-idiom-all");
    if (job->generates_profile)
        add_llvm_option(job, plan, "do-counter-promotion=false");
    else
        keep_lines(facts, job, plan);
}

/* rustc tells a linker's kind from its name, so profcc takes the name of the user's. */
static void plan_linker(const struct facts *facts, const struct rust_job *job, struct plan *plan)
{
    struct rust_link link = {facts->compiler.version ? facts->compiler.version : "<version>",
                             facts->compiler.major, facts->demand == DEMAND_EXPLICIT,
                             job->is_build_tool, real_linker(facts, job)};
    const char *self = job->linker
                           ? facts->toolchain->alias(facts->own_path, path_base(job->linker))
                           : facts->own_path;
    list_add(&plan->link_flags, text_format("-Clinker=%s", self));
    list_add(&plan->link_flags, text_format("-Clink-arg=%s", rust_link_word(&link)));
}

struct plan rust_plan(const struct facts *facts, const struct rust_job *job)
{
    struct plan plan = plan_start(facts, FAMILY_RUSTC, NULL);
    const char *fault = relocation_fault(facts, job);
    refuse_if_need_be(facts, job, &plan);
    if (fault && plan.mechanism != MECHANISM_NONE && plan_is_mingw(facts))
        plan_refuse(&plan, fault, WITHOUT_PROFCC);
    if (plan.mechanism == MECHANISM_NONE)
        return plan;
    if (fault) {
        plan.mechanism = MECHANISM_REMAP;
        plan.reason = fault;
    }
    plan.relocation = plan.mechanism == MECHANISM_RELOCATE;
    struct facts atomic = *facts;
    atomic.compiler.wide_atomics = true; /* rustc's own coverage needs them */
    threads_choose(&atomic, &plan, true, RUST_OBSTACLE);
    if (facts->demand != DEMAND_INPUTS)
        plan_compile(facts, job, &plan);
    if (job->links)
        plan_linker(facts, job, &plan);
    return plan;
}
