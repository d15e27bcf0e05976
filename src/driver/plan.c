#include "driver/plan.h"

#include "base/path.h"
#include "driver/inputs.h"

#include <string.h>

#define WITHOUT_CONTINUOUS "build with -fno-profile-continuous to get a profile at exit only"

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

bool plan_is_msvc(const struct facts *facts)
{
    return facts->row->format == FORMAT_COFF && facts->row->linker_style == STYLE_MSVC;
}

bool plan_is_mingw(const struct facts *facts)
{
    return facts->row->format == FORMAT_COFF && facts->row->linker_style == STYLE_GNU;
}

void plan_refuse(struct plan *plan, const char *reason, const char *way_out)
{
    *plan = (struct plan){
        .command = plan->command,
        .reason = reason,
        .way_out = way_out ? way_out : WITHOUT_CONTINUOUS,
    };
}

void plan_add_linker_word(struct list *flags, const char *word)
{
    if (strchr(word, ',')) {
        list_add(flags, "-Xlinker");
        list_add(flags, word);
    } else {
        list_add(flags, text_format("-Wl,%s", word));
    }
}

static bool lists_c_library(const struct job *job)
{
    for (size_t i = 0; i < job->link_files.count; i++)
        if (text_matches_any(path_base(job->link_files.items[i]), "libc.a libc.so*"))
            return true;
    return list_contains(job->libraries, "c");
}

void plan_link_runtime(const struct facts *facts, struct plan *plan, const char *archive,
                       const char *symbols)
{
    const struct job *job = &facts->job;
    struct list names = text_split(symbols, ' ');
    for (size_t i = 0; i < names.count; i++)
        list_add(
            &plan->link_flags,
            text_format("-Wl,%s%s", plan_is_msvc(facts) ? "/include:" : "-u,", names.items[i]));
    /* As an input it would fall under a sticky -x, and would make gcc rename its side files. */
    plan_add_linker_word(&plan->link_flags, archive);
    if (!job->no_default_libraries || plan_is_msvc(facts))
        return;
    for (size_t i = 0; i < job->link_files.count; i++)
        if (text_matches_any(path_base(job->link_files.items[i]), "libc.a libc.so*"))
            plan_add_linker_word(&plan->link_flags, job->link_files.items[i]);
    for (size_t i = 0; i < job->libraries.count; i++)
        if (text_matches_any(job->libraries.items[i], "c gcc gcc_s gcc_eh msvcrt ucrt kernel32"))
            list_add(&plan->link_flags, text_format("-l%s", job->libraries.items[i]));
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
    struct list link_flags = {0};
    for (size_t i = 0; i < plan->link_flags.count; i++) /* clang-cl knows these only when wrapped */
        list_add(&link_flags, text_format("%s%s", facts->job.syntax == SYNTAX_CL ? "/clang:" : "",
                                          plan->link_flags.items[i]));
    command_insert(command, end, link_flags);
}

/* clang links objects that gcc instrumented. */
static void plan_mixed_link(const struct facts *facts, struct plan *plan)
{
    const struct support *gcc = &facts->row->support[FAMILY_GCC];
    if (facts->input_traits & INPUT_LLVM_COUNTERS ||
        (facts->job.compiles && facts->demand != DEMAND_INPUTS))
        plan_refuse(plan, "one module cannot hold the runtimes for both clang's and gcc's counters",
                    "build it with one compiler");
    else if (gcc->runtime != RUNTIME_PROFCC || !plan_gcov_link(facts, plan))
        plan_refuse(plan, "profcc has no runtime for gcc's counters in this link", NULL);
    else
        *plan = (struct plan){.command = plan->command,
                              .mechanism = gcc->mechanism,
                              .runtime = gcc->runtime,
                              .reason = gcc->reason,
                              .early_link_flags = plan->early_link_flags,
                              .link_flags = plan->link_flags};
}

struct plan plan_make(const struct facts *facts, struct command *command)
{
    const struct job *job = &facts->job;
    const struct support *support = &facts->row->support[facts->compiler.family];
    struct plan plan = {
        .command = command,
        .mechanism = support->mechanism,
        .runtime = support->runtime,
        .reason = support->reason,
    };
    if (!facts->compiler.known)
        plan_refuse(&plan, text_format("%s is neither clang nor gcc", facts->compiler.path),
                    "name one of those first, or in PROFCC_CC");
    else if (plan.mechanism == MECHANISM_NONE)
        plan_refuse(&plan, plan.reason, NULL);
    else if (job->links && job->no_default_libraries && !job->partial_link &&
             facts->row->format == FORMAT_ELF && !lists_c_library(job))
        plan_refuse(&plan, "the runtime needs the C library, which this link leaves out",
                    "add -lc, or " WITHOUT_CONTINUOUS);
    else if (facts->compiler.family == FAMILY_GCC)
        plan_gcov(facts, &plan);
    else if (job->links && !job->partial_link && facts->input_traits & INPUT_GCOV_COUNTERS)
        plan_mixed_link(facts, &plan);
    else
        plan_llvm(facts, &plan);
    if (plan.mechanism != MECHANISM_NONE)
        apply(facts, &plan);
    return plan;
}
