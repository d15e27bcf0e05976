#include "driver/plan/make.h"

#include "driver/plan/link.h"
#include "format/versions.h"

/* The first that applies decides. */
static const struct instrumentation *const instrumentations[] = {
    &rust_link_instrumentation, &gcc_instrumentation, &gcc_objects_instrumentation,
    &clang_gcov_instrumentation, &llvm_instrumentation};

enum demand plan_demand(const struct job *job, enum choice variable)
{
    enum choice choice = job->continuous.choice ? job->continuous.choice : variable;
    if (choice == CHOICE_OFF || job->malformed || (!job->compiles && !job->links))
        return DEMAND_NONE;
    if (job_is_instrumented(job))
        return choice == CHOICE_ON ? DEMAND_EXPLICIT : DEMAND_IMPLICIT;
    /* A build exempts one file by negating the instrumentation. */
    bool exempt = job->coverage.choice || job->generate.choice || job->arcs.choice;
    if (choice == CHOICE_ON && !exempt)
        return DEMAND_EXPLICIT;
    return job->links && !job->partial_link ? DEMAND_INPUTS : DEMAND_NONE;
}

/* The runtime must follow every input, but nothing can follow those after "--". */
static void dissolve_end_marker(struct command *command, size_t marker)
{
    command_replace(command, marker, NULL);
    for (size_t i = marker + 1; i < command->count; i++)
        if (text_matches(command->words[i].text, "-?*"))
            command_replace(command, i, text_format("./%s", command->words[i].text));
}

static void apply(const struct facts *facts, const struct plan *plan)
{
    struct command *command = plan->command;
    size_t end = facts->job.options_end;
    if (plan->link_flags.count && end < command->count && facts->job.syntax == SYNTAX_GNU &&
        facts->compiler.family == FAMILY_CLANG) {
        dissolve_end_marker(command, end);
        end = command->count;
    }
    command_insert(command, 0, plan->early_link_flags);
    command_insert(command, end, plan->compile_flags);
    command_insert(command, end, plan->thread_flags);
    struct list link_flags = {0};
    for (size_t i = 0; i < plan->link_flags.count; i++) /* clang-cl knows these only when wrapped */
        list_add(&link_flags, text_format("%s%s", facts->job.syntax == SYNTAX_CL ? "/clang:" : "",
                                          plan->link_flags.items[i]));
    command_insert(command, end, link_flags);
}

static const struct instrumentation *find_instrumentation(const struct facts *facts)
{
    for (size_t i = 0; i < COUNT_OF(instrumentations) && facts->compiler.known; i++)
        if (instrumentations[i]->applies(facts))
            return instrumentations[i];
    return NULL;
}

struct plan plan_make(const struct facts *facts, struct command *command)
{
    struct plan plan = {.command = command};
    const struct instrumentation *instrumentation = find_instrumentation(facts);
    if (!instrumentation) {
        plan_refuse(&plan, text_format("%s is neither clang nor gcc", facts->compiler.path),
                    "name one of those first, or in PROFCC_CC");
        return plan;
    }
    plan = plan_start(facts, instrumentation->instrumenter, command);
    if (plan.mechanism == MECHANISM_NONE)
        plan_refuse(&plan, plan.reason, NULL);
    else if (link_lacks_c_library(facts))
        plan_refuse(&plan, "the runtime needs the C library, which this link leaves out",
                    "add -lc, or " WITHOUT_CONTINUOUS);
    else
        instrumentation->plan(facts, &plan);
    if (plan.mechanism != MECHANISM_NONE)
        apply(facts, &plan);
    return plan;
}

struct list plan_profile_use(const struct facts *facts)
{
    const struct job *job = &facts->job;
    struct list flags = {0};
    /* gcc takes a profile from a killed run for a corrupt one, unless it is told to correct it. */
    if (facts->compiler.family == FAMILY_GCC && !job->says_correction)
        list_add(&flags, "-fprofile-correction");
    /* With the toolchain's runtime a profile has no value sites, and clang would miss each one. */
    bool lacks_values = facts->compiler.family == FAMILY_CLANG &&
                        (facts->target.row->support[FAMILY_CLANG].runtime == RUNTIME_TOOLCHAIN ||
                         facts->compiler.major > CLANG_NEWEST);
    for (size_t i = 0; i < job->backend_options.count; i++)
        lacks_values &= !text_matches(job->backend_options.items[i].value, "*-disable-vp*");
    if (lacks_values && !job_has_pgo(job))
        list_add_words(&flags, "-mllvm -disable-vp");
    return flags;
}
