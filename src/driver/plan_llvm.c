/* The plan for clang: which mechanism, and which flags for the compile. */
#include "driver/plan_llvm.h"

#include "format/profraw.h"

#include <string.h>

enum {
    OLDEST_CLANG = 13,
    NEWEST_CLANG = 23
};

/* "" for the bare option, "=value" for one with a value, NULL for another option. */
static const char *backend_setting(const struct span *span, const char *name)
{
    const char *rest = text_after(span->value + strspn(span->value, "-"), name);
    return rest && (!*rest || *rest == '=') ? rest : NULL;
}

static bool user_turns_off(const struct job *job, const char *name)
{
    bool disabled = false;
    for (size_t i = 0; i < job->backend_options.count; i++) {
        const char *setting = backend_setting(&job->backend_options.items[i], name);
        if (setting)
            disabled = text_matches_any(text_lower(setting), "=false =0");
    }
    return disabled;
}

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
    if (user_turns_off(job, RELOCATION))
        return "the command turns off -" RELOCATION;
    return NULL;
}

static void choose_runtime(const struct facts *facts, struct plan *plan)
{
    const struct compiler *compiler = &facts->compiler;
    if (compiler->major && compiler->major < OLDEST_CLANG) {
        plan_refuse(plan, text_format("clang %d is too old", compiler->major),
                    text_format("use clang %d or later", OLDEST_CLANG));
    } else if (compiler->major && plan->runtime == RUNTIME_PROFCC &&
               (compiler->major > NEWEST_CLANG || compiler->raw_format < PROFRAW_OLDEST ||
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
    bool has_both = plan->runtime == RUNTIME_PROFCC && facts->row->format == FORMAT_ELF;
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
    const char *fault = plan->mechanism == MECHANISM_RELOCATE ? relocation_fault(facts) : NULL;
    if (fault && has_both && !asked) {
        plan->mechanism = MECHANISM_REMAP;
        plan->reason = fault;
    } else if (fault) {
        plan_refuse(plan, fault,
                    has_both ? "use plain -fprofile-continuous" : "use clang 20 or later");
    }
}

/* Leaves the command with one occurrence of an LLVM option, as clang 14 demands, or with none.
 * The user's own value wins. `setting` is as for backend_setting. */
static void set_backend_option(const struct facts *facts, struct plan *plan, const char *name,
                               const char *setting)
{
    const struct spans *given = &facts->job.backend_options;
    bool kept = false;
    for (size_t i = given->count; i-- > 0;) {
        const struct span *span = &given->items[i];
        if (!backend_setting(span, name))
            continue;
        for (size_t word = 0; word < span->count && (kept || !setting); word++)
            command_replace(plan->command, span->start + word, NULL);
        kept = true;
    }
    if (setting && !kept) {
        list_add(&plan->compile_flags, "-mllvm");
        list_add(&plan->compile_flags, text_format("-%s%s", name, setting));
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

/* Says the user's instrumentation flags in the words that clang 13 to 18 pass to their cc1. */
static void instrument_through_frontend(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    bool context = job->context.choice == CHOICE_ON;
    const char *name = job_has_pgo(job)         ? (context ? job->context : job->generate).value
                       : job_has_llvm_flag(job) ? job->coverage.value
                                                : NULL;
    if (!name || !*name)
        name = DEFAULT_PROFILE_NAME;
    else if (job_has_pgo(job))
        name = text_format("%s/%s", name, DEFAULT_PROFILE_NAME);
    const char *kind = job_has_pgo(job) ? (context ? "csllvm" : "llvm") : "clang";
    add_frontend_flag(plan, text_format("-fprofile-instrument=%s", kind));
    add_frontend_flag(
        plan, text_format("-fprofile-instrument-path=%s%s", name, strstr(name, "%c") ? "" : "%c"));
    if (job->mapping || !job_has_llvm_flag(job))
        add_frontend_flag(plan, "-fcoverage-mapping");
    for (size_t i = 0; i < job->instrumentation_flags.count; i++)
        command_replace(plan->command, job->instrumentation_flags.items[i].start, NULL);
}

struct list plan_llvm_loop_options(const struct facts *facts)
{
    struct list options = {0};
    if (user_turns_off(&facts->job, "disable-licm-promotion"))
        return options;
    /* Context-sensitive PGO instruments after the passes below. Without them its functions would
     * not match those of the -fprofile-use build, so it takes the slower way. */
    if (facts->job.context.choice == CHOICE_ON && facts->compiler.wide_atomics) {
        list_add(&options, "instrprof-atomic-counter-update-all");
        return options;
    }
    /* This pass keeps a counter in a register, where a kill loses it. */
    list_add(&options, "disable-licm-promotion");
    /* This makes it a sum, which the vectoriser of clang 15 and later stores only once. */
    list_add(&options, "enable-load-in-loop-pre=false");
    /* It is a sum anyway where its value is known before the loop, as in one inlined twice. */
    list_add_words(&options, "force-vector-width=1 force-vector-interleave=1");
    /* This does a loop's work in memset or memcpy, and its counting afterwards. */
    list_add(&options, "disable-loop-idiom-all");
    return options;
}

static void plan_compile(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (plan_llvm_hides_flags(facts, plan)) {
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
        plan_llvm_embed_runtime(facts, plan);
    set_backend_option(facts, plan, RELOCATION, plan->relocation ? "" : NULL);
    struct list loops = plan_llvm_loop_options(facts);
    for (size_t i = 0; i < loops.count; i++) {
        int length = (int)strcspn(loops.items[i], "=");
        set_backend_option(facts, plan, text_format("%.*s", length, loops.items[i]),
                           loops.items[i] + length);
    }
    if (loops.count) /* a pragma that asks for vectorising must not fail a -Werror build */
        list_add(&plan->compile_flags, "-Wno-pass-failed");
    if (job_has_pgo(job))
        set_backend_option(facts, plan, "do-counter-promotion", "=false");
    /* The toolchain's continuous profiles are unreadable once they have a value site. */
    if (job_has_pgo(job) && plan->runtime == RUNTIME_TOOLCHAIN)
        set_backend_option(facts, plan, "disable-vp", "");
}

void plan_llvm(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (job->arcs.choice == CHOICE_ON && !job_has_llvm_flag(job)) {
        plan_refuse(plan, "clang's gcov-style coverage (--coverage) has no continuous mode",
                    "use -fprofile-instr-generate -fcoverage-mapping instead, or build with gcc");
        return;
    }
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
                            ? plan_llvm_isolation_fault(facts)
                            : NULL;
    if (fault)
        plan_refuse(plan, fault, "link with -fuse-ld=bfd or -fuse-ld=gold, or without LTO");
    if (plan->mechanism == MECHANISM_NONE)
        return;

    plan->percent_c = true;
    plan->relocation = plan->mechanism == MECHANISM_RELOCATE;
    if (job->compiles && facts->demand != DEMAND_INPUTS)
        plan_compile(facts, plan);
    if (job->links)
        plan_llvm_link(facts, plan);
}
