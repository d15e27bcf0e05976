#include "driver/plan/threads.h"

#include "driver/plan/link.h"

static bool has_sanitizer_runtime(const struct job *job)
{
    for (size_t i = 0; i < job->sanitizers.count; i++)
        if (text_matches_any(job->sanitizers.items[i],
                             "address hwaddress thread memory leak safe-stack realtime"))
            return true;
    return false;
}

/* Whether the runtime could put a gs prefix in place of each lock prefix. */
static bool can_use_gs(const struct facts *facts, const struct plan *plan)
{
    return plan_is_x86_64_linux(facts) && plan->runtime == RUNTIME_PROFCC &&
           !has_sanitizer_runtime(&facts->job);
}

/* The command's own -fprofile-update, or else that of an input; or NULL. */
static const char *chosen_update(const struct facts *facts)
{
    const char *update = facts->job.update;
    if (update && !text_equal(update, "prefer-atomic"))
        return update;
    if (facts->input_traits & INPUT_UPDATE_SINGLE)
        return "single";
    return facts->input_traits & INPUT_UPDATE_ATOMIC ? "atomic" : NULL;
}

static void set_threads(struct plan *plan, enum threading threads, const char *reason)
{
    plan->threads = threads;
    plan->threads_reason = reason;
}

void threads_choose(const struct facts *facts, struct plan *plan, bool is_wanted,
                    const char *obstacle)
{
    const struct job *job = &facts->job;
    const char *update = chosen_update(facts);
    if (!obstacle)
        obstacle = has_sanitizer_runtime(job)
                       ? "a sanitizer decides where memory may be mapped"
                       : "only on x86-64 Linux can this code count apart for each thread";
    if (update)
        set_threads(plan, text_equal(update, "single") ? THREADS_SHARED : THREADS_ATOMIC,
                    "-fprofile-update asks for it");
    else if (!facts->compiler.wide_atomics)
        set_threads(plan, THREADS_SHARED, "the processor cannot add to eight bytes atomically");
    else if (!plan->relocation && can_use_gs(facts, plan))
        set_threads(plan, THREADS_SEPARATE,
                    "the code is atomic, and the runtime makes it count apart for each thread "
                    "unless it has a doubt");
    else if (is_wanted || job->pthread || job->update)
        set_threads(plan, THREADS_ATOMIC, obstacle);
    else
        set_threads(plan, THREADS_SHARED, "atomic counters would slow the training for PGO");
}

/* ccache does not cache a command with -fprofile-update, but it does with these spellings. An
 * object records the value, so that its link knows of it too. */
void threads_compile(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    struct list *flags = &plan->compile_flags;
    bool is_gcc = facts->compiler.family == FAMILY_GCC;
    bool adds_atomics = plan->threads != THREADS_SHARED && !job->update;
    if (adds_atomics)
        list_add_words(flags, is_gcc ? "--profile-update=prefer-atomic"
                                     : "-Xclang " UPDATE_OPTION "atomic");
    if (facts->target.row->format != FORMAT_ELF || job->records_command)
        return;
    if (is_gcc && job->update)
        list_add(flags, "-frecord-gcc-switches");
    if (!is_gcc && (job->update || adds_atomics))
        list_add_words(flags,
                       text_format("-Xclang -record-command-line -Xclang " UPDATE_OPTION "%s",
                                   job->update ? job->update : "prefer-atomic"));
}

void threads_plan_proof(const struct facts *facts, struct plan *plan, bool has_direct_counters)
{
    const char *update = chosen_update(facts);
    if (!can_use_gs(facts, plan))
        return;
    if (update && text_equal(update, "atomic"))
        plan->proving = PROVING_DECLINED;
    else if (!update && has_direct_counters)
        plan->proving = PROVING_WANTED;
}

static const char *kind_of_link(const struct facts *facts)
{
    const struct job *job = &facts->job;
    if (job->shared_library)
        return "shared";
    if (job->static_program)
        return "static";
    if (!link_has_shared_c_library(facts))
        return "unknown";
    return has_sanitizer_runtime(job) ? "sanitized" : "program";
}

struct runtime_recipe threads_recipe(const struct facts *facts, const char *format)
{
    struct runtime_recipe recipe = link_recipe(facts, format, "threads" RUNTIME_SUFFIX);
    recipe.system = kind_of_link(facts);
    /* The code for static programs is for the processors that have a bias for each thread. */
    if (facts->job.static_program &&
        facts->target.row->support[FAMILY_CLANG].threads != THREADS_SEPARATE)
        recipe.system = "unknown";
    return recipe;
}

void threads_link(const struct facts *facts, struct plan *plan, const struct runtime_recipe *recipe,
                  struct list *flags)
{
    if (!text_matches_any(recipe->system, "program sanitized"))
        list_add(&plan->link_flags, "-Wl,--wrap=pthread_create,--wrap=thrd_create");
    if (text_equal(recipe->system, "static"))
        list_add(&plan->link_flags, "-Wl,--wrap=clone");
    list_add(flags, "-Wl,-u,__pcc_thread_start");
    link_add_word(flags, facts->toolchain->runtime(facts, recipe));
}
