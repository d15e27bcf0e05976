/* clang instruments, and the data is in raw profiles: the mechanism, and the compile's flags. */
#include "driver/plan/link_llvm.h"
#include "driver/plan/llvm_options.h"
#include "driver/plan/llvm_threads.h"
#include "driver/plan/system_headers.h"
#include "format/profraw.h"

#include <string.h>

/* Why relocation cannot be used in this command, or NULL. */
static const char *relocation_fault(const struct facts *facts)
{
    const struct job *job = &facts->job;
    int major = facts->compiler.major;
    if (major && major <= 14 && (job_has_pgo(job) || job->arcs.choice == CHOICE_ON))
        return text_format("clang %d miscompiles counter relocation together with %s", major,
                           job_has_pgo(job) ? "PGO instrumentation" : "--coverage");
    if (major && major <= 19 && job->mcdc)
        return text_format("clang %d does not relocate MC/DC bitmaps", major);
    if (llvm_option_is_off(job, RELOCATION))
        return "the command turns off -" RELOCATION;
    return NULL;
}

static void choose_runtime(const struct facts *facts, struct plan *plan)
{
    const struct compiler *compiler = &facts->compiler;
    if (compiler->major && compiler->major < CLANG_OLDEST) {
        plan_refuse(plan, text_format("clang %d is too old", compiler->major),
                    text_format("use clang %d or later", CLANG_OLDEST));
    } else if (compiler->major && plan->runtime == RUNTIME_PROFCC &&
               (compiler->major > CLANG_NEWEST || compiler->raw_format < PROFRAW_OLDEST ||
                compiler->raw_format > PROFRAW_NEWEST)) {
        plan->runtime = RUNTIME_TOOLCHAIN;
        plan->mechanism = MECHANISM_RELOCATE;
        plan->reason = text_format("profcc does not know the profile format of clang %s, so the "
                                   "toolchain's runtime is used",
                                   compiler->version);
        if (facts->job.links)
            plan->warning = plan->reason;
    }
}

static void choose_mechanism(const struct facts *facts, struct plan *plan)
{
    const char *asked = facts->job.continuous.value;
    bool has_both = plan->runtime == RUNTIME_PROFCC && facts->target.row->format == FORMAT_ELF;
    if (asked && !text_equal(asked, mechanism_names[plan->mechanism])) {
        if (!has_both) {
            plan_refuse(plan,
                        text_format("the %s mechanism is not available for this target", asked),
                        "use plain -fprofile-continuous");
            return;
        }
        plan->mechanism = text_equal(asked, "remap") ? MECHANISM_REMAP : MECHANISM_RELOCATE;
        plan->reason = "the command asks for it";
    }
    if (has_both && !asked && list_contains(facts->job.sanitizers, "thread") &&
        !link_llvm_isolation_fault(facts)) {
        plan->mechanism = MECHANISM_REMAP;
        plan->reason = "ThreadSanitizer takes relocated counters for the program's variables";
    }
    const char *fault = plan->mechanism == MECHANISM_RELOCATE ? relocation_fault(facts) : NULL;
    if (fault && has_both && !asked) {
        plan->mechanism = MECHANISM_REMAP;
        plan->reason = fault;
    } else if (fault) {
        plan_refuse(plan, fault,
                    has_both ? "use plain -fprofile-continuous" : "use clang 20 or later");
    }
}

static void add_percent_c(struct plan *plan, const struct flag *flag, const char *fallback)
{
    if (flag->choice != CHOICE_ON || (flag->value && strstr(flag->value, "%c")))
        return;
    const char *word = plan->command->words[flag->index].text;
    const char *name = flag->value && *flag->value ? flag->value : fallback;
    command_replace(plan->command, flag->index,
                    text_format("%.*s=%s%%c", (int)strcspn(word, "="), word, name));
}

static void add_frontend_flag(struct plan *plan, const char *flag)
{
    list_add(&plan->compile_flags, "-Xclang");
    list_add(&plan->compile_flags, flag);
}

static const char *profile_name(const struct job *job)
{
    if (job->frontend_name)
        return job->frontend_name;
    bool context = job->context.choice == CHOICE_ON;
    const char *name = job_has_pgo(job)         ? (context ? job->context : job->generate).value
                       : job_has_llvm_flag(job) ? job->coverage.value
                                                : NULL;
    if (!name || !*name)
        return DEFAULT_PROFILE_NAME;
    return job_has_pgo(job) ? text_format("%s/%s", name, DEFAULT_PROFILE_NAME) : name;
}

/* profcc's runtime needs no %c. If the link brings the toolchain's, which cannot set a thread's
 * bias, it would write nothing with %c. Without, it writes at exit. */
static void take_back_percent_c(const struct job *job, struct plan *plan)
{
    const char *name = profile_name(job);
    for (const char *at; (at = strstr(name, "%c"));)
        name = text_format("%.*s%s", (int)(at - name), name, at + 2);
    list_add(&plan->thread_flags, "-Xclang");
    list_add(&plan->thread_flags,
             text_format("-fprofile-instrument-path=%s", *name ? name : DEFAULT_PROFILE_NAME));
}

/* Says the user's instrumentation flags in the words that clang passes to its cc1. */
static void instrument_through_frontend(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    bool context = job->context.choice == CHOICE_ON;
    const char *name = profile_name(job);
    const char *kind = job_has_pgo(job) ? (context ? "csllvm" : "llvm") : "clang";
    add_frontend_flag(plan, text_format("-fprofile-instrument=%s", kind));
    add_frontend_flag(
        plan, text_format("-fprofile-instrument-path=%s%s", name, strstr(name, "%c") ? "" : "%c"));
    if (job->mapping || !job_has_llvm_flag(job))
        add_frontend_flag(plan, "-fcoverage-mapping");
    if (job->mcdc)
        add_frontend_flag(plan, "-fcoverage-mcdc");
    for (size_t i = 0; i < job->instrumentation_flags.count; i++)
        command_replace(plan->command, job->instrumentation_flags.items[i].start, NULL);
}

static void plan_compile(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (link_llvm_hides_flags(facts, plan)) {
        instrument_through_frontend(facts, plan);
    } else {
        if (!job_has_llvm_flag(job))
            list_add_words(&plan->compile_flags, "-fprofile-instr-generate=" DEFAULT_PROFILE_NAME
                                                 "%c -fcoverage-mapping");
        add_percent_c(plan, &job->coverage, DEFAULT_PROFILE_NAME);
        add_percent_c(plan, &job->generate, ".");
        add_percent_c(plan, &job->context, ".");
    }
    if (plan_is_msvc(facts) && plan->runtime == RUNTIME_PROFCC)
        link_llvm_embed_runtime(facts, plan);
    llvm_option_set(facts, plan, RELOCATION, plan->relocation ? "" : NULL);
    llvm_threads_compile(facts, plan);
    if (llvm_threads_have_biases(plan) && !job->cold)
        take_back_percent_c(job, plan);
    plan->writes_mapping = job->mapping || !job_has_llvm_flag(job);
    if (plan->writes_mapping) {
        llvm_keep_lines(facts, plan);
        system_headers_keep_precompiled(facts, plan);
    }
    llvm_keep_counts_in_memory(facts, plan);
    if (job_has_pgo(job))
        llvm_option_set(facts, plan, "do-counter-promotion", "=false");
    /* The toolchain's continuous profiles are unreadable once they have a value site. */
    if (job_has_pgo(job) && plan->runtime == RUNTIME_TOOLCHAIN)
        llvm_option_set(facts, plan, "disable-vp", "");
}

static void plan_llvm(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (job->compiles && job->uses_profile && !job_has_llvm_flag(job) &&
        facts->demand == DEMAND_EXPLICIT) {
        plan_refuse(plan, "clang cannot add coverage to a build that has -fprofile-use",
                    "add -fno-profile-continuous, or -fcs-profile-generate to train again");
        return;
    }
    choose_runtime(facts, plan);
    if (plan->mechanism != MECHANISM_NONE)
        choose_mechanism(facts, plan);
    const char *fault = plan->mechanism == MECHANISM_REMAP && plan->runtime == RUNTIME_PROFCC
                            ? link_llvm_isolation_fault(facts)
                            : NULL;
    if (fault)
        plan_refuse(plan, fault, "link with -fuse-ld=bfd or -fuse-ld=gold, or without LTO");
    else if (job->cold && plan->mechanism != MECHANISM_NONE &&
             (plan->runtime != RUNTIME_PROFCC || link_llvm_hides_flags(facts, plan)))
        plan_refuse(plan, "cold function coverage has no continuous mode on this target", NULL);
    if (plan->mechanism == MECHANISM_NONE)
        return;

    plan->percent_c = true;
    plan->relocation = plan->mechanism == MECHANISM_RELOCATE;
    llvm_threads_choose(facts, plan);
    if (job->compiles && facts->demand != DEMAND_INPUTS)
        plan_compile(facts, plan);
    if (job->links)
        link_llvm(facts, plan);
}

static bool runs_clang(const struct facts *facts)
{
    return facts->compiler.family == FAMILY_CLANG;
}

const struct instrumentation llvm_instrumentation = {FAMILY_CLANG, runs_clang, plan_llvm};
