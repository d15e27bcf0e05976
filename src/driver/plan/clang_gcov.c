/* clang instruments, and the data is in .gcda files. */
#include "driver/command/inputs.h"
#include "driver/plan/link_gcov.h"
#include "driver/plan/link_llvm.h"
#include "driver/plan/link_unwind.h"
#include "driver/plan/llvm_options.h"
#include "driver/plan/plan.h"
#include "driver/plan/threads.h"

#define VERSION_OPTION "-coverage-version="

enum {
    FIRST_CLANG = 14
};

static bool has_only_gcov(const struct facts *facts)
{
    const struct job *job = &facts->job;
    if (job_has_llvm_flag(job) || facts->input_traits & INPUT_LLVM_COUNTERS)
        return false;
    bool adds_coverage = job->compiles && facts->demand == DEMAND_EXPLICIT;
    return job->arcs.choice == CHOICE_ON ||
           (facts->input_traits & INPUT_CLANG_GCOV && !adds_coverage);
}

static const char *chosen_version(const struct command *command)
{
    const char *version = NULL;
    for (size_t i = 0; i < command->count; i++)
        if (command->words[i].text && text_starts(command->words[i].text, VERSION_OPTION))
            version = text_after(command->words[i].text, VERSION_OPTION);
    return version;
}

static bool is_refused(const struct facts *facts, struct plan *plan)
{
    const char *asked = facts->job.continuous.value;
    const char *version = chosen_version(plan->command);
    if (facts->compiler.major && facts->compiler.major < FIRST_CLANG)
        plan_refuse(
            plan,
            text_format("profcc does not know the --coverage of clang %d", facts->compiler.major),
            text_format("use clang %d or later, or source-based coverage", FIRST_CLANG));
    else if (asked && !text_equal(asked, mechanism_names[plan->mechanism]))
        plan_refuse(plan, text_format("the %s mechanism is not available with --coverage", asked),
                    "use plain -fprofile-continuous");
    else if (version && !text_equal(version, "B11*") && !text_equal(version, "408*"))
        plan_refuse(plan,
                    text_format("profcc does not write clang's " VERSION_OPTION "%s", version),
                    "leave that option out");
    return plan->mechanism == MECHANISM_NONE;
}

static void plan_compile(const struct facts *facts, struct plan *plan)
{
    plan->writes_gcno = true;
    if (!chosen_version(plan->command))
        list_add_words(&plan->compile_flags, "-Xclang " VERSION_OPTION "B11*");
    threads_compile(facts, plan);
    if (plan->mechanism == MECHANISM_REMAP) {
        list_add(&plan->compile_flags, "-fdata-sections");
        /* On ARM and RISC-V, this pass would put the counters among other variables. */
        if (!text_matches_any(facts->target.triple.normal, "x86_64-* amd64-* i?86-*"))
            llvm_option_set(facts, plan, "enable-global-merge", "=false");
    }
    llvm_keep_counts_in_memory(facts, plan);
    llvm_keep_lines(facts, plan);
}

static void plan_clang_gcov(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (is_refused(facts, plan))
        return;
    threads_choose(facts, plan, true, NULL);
    if (job->compiles && job->arcs.choice == CHOICE_ON)
        plan_compile(facts, plan);
    if (job->links && job->lto) {
        list_add(&plan->link_flags, "-fdata-sections");
        link_llvm_lto(facts, plan);
    }
    if (!job->links || job->partial_link)
        return;
    if (plan_is_x86_64_linux(facts))
        list_add(&plan->early_link_flags, "-Wl,--build-id");
    link_unwind(facts, plan);
    if (!link_gcov(facts, plan))
        plan_refuse(plan,
                    "the linker does not run, or profcc cannot give the counters pages with it",
                    "link with a working -fuse-ld=bfd, gold, lld or mold");
}

const struct instrumentation clang_gcov_instrumentation = {FAMILY_CLANG_GCOV, has_only_gcov,
                                                           plan_clang_gcov};
