/* gcc instruments, and the data is in .gcda files. */
#include "base/path.h"
#include "driver/command/inputs.h"
#include "driver/plan/link_gcov.h"
#include "driver/plan/system_headers.h"
#include "driver/plan/threads.h"
#include "format/versions.h"

static bool is_refused(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    int major = facts->compiler.major;
    const char *asked = job->continuous.value;
    if (major && (major < GCC_OLDEST || major > GCC_NEWEST))
        plan_refuse(plan, text_format("profcc does not know the counters of gcc %d", major),
                    "use " KNOWN_GCCS);
    else if (plan->runtime != RUNTIME_PROFCC)
        plan_refuse(plan, "gcc's own runtime has no continuous mode", NULL);
    else if (asked && !text_equal(asked, mechanism_names[plan->mechanism]))
        plan_refuse(plan, text_format("the %s mechanism is not available with this gcc", asked),
                    "use plain -fprofile-continuous");
    else if (job->info_section)
        plan_refuse(plan, "-fprofile-info-section hides the counters from any runtime",
                    "drop it, or build with -fno-profile-continuous");
    else if (facts->input_traits & INPUT_LLVM_COUNTERS &&
             (facts->input_traits & INPUT_GCOV_COUNTERS ||
              (job->compiles && facts->demand != DEMAND_INPUTS)))
        plan_refuse_mixture(facts, plan);
    else if (facts->input_traits & INPUT_LLVM_COUNTERS)
        plan_refuse(plan, "gcc cannot link the runtime for objects that clang instrumented",
                    "link with that clang");
    return plan->mechanism == MECHANISM_NONE;
}

/* -fcondition-coverage and -fpath-coverage count, but write no .gcno for a report. */
static bool lacks_instrumentation(const struct facts *facts, const struct plan *plan)
{
    const struct job *job = &facts->job;
    if (facts->demand != DEMAND_EXPLICIT || job->generate.choice == CHOICE_ON)
        return false;
    return job->arcs.choice != CHOICE_ON ||
           text_matches(plan->command->words[job->arcs.index].text, "-f*-coverage");
}

static void keep_counts_in_memory(struct list *flags)
{
    /* This pass keeps a loop's counts in registers, where a kill loses them. */
    list_add(flags, "-fno-tree-loop-im");
    /* These split a loop into one that works, perhaps in memset, and one that counts. */
    list_add_words(flags, "-fno-tree-loop-distribution -fno-tree-loop-distribute-patterns");
    /* These hold a copy of each counter in a register and store it every time round, which takes
     * more instructions than adding to memory. Predictive commoning does so too, but stays on:
     * loops take up to a fifth more time without it. */
    list_add_words(flags, "-fno-tree-pre -fno-gcse-lm");
}

/* gcc takes it that a built-in exec returns, and counts the lines after it along with it. The link
 * wraps those functions anyway. Training has to keep the graphs that -fprofile-use will see. */
static void let_exec_end_blocks(const struct facts *facts, struct plan *plan)
{
    if (!facts->job.has_other_language && facts->target.row->format == FORMAT_ELF &&
        !job_has_pgo(&facts->job))
        list_add_words(&plan->compile_flags,
                       "-fno-builtin-execl -fno-builtin-execle -fno-builtin-execlp "
                       "-fno-builtin-execv -fno-builtin-execve -fno-builtin-execvp");
}

static void plan_gcc(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (is_refused(facts, plan))
        return;
    bool is_training = job->generate.choice == CHOICE_ON && job->arcs.choice != CHOICE_ON;
    threads_choose(facts, plan, !is_training, NULL);
    if (job->compiles && job->uses_profile && lacks_instrumentation(facts, plan)) {
        plan_refuse(plan, "gcc cannot add coverage to a build that has -fprofile-use",
                    "add -fno-profile-continuous");
        return;
    }
    if (job->compiles && lacks_instrumentation(facts, plan))
        list_add(&plan->compile_flags, "--coverage");

    if (job->compiles && (job->arcs.choice == CHOICE_ON || lacks_instrumentation(facts, plan))) {
        plan->writes_gcno = true;
        system_headers_mark(facts, plan);
        plan_line_tables(facts, plan, "-g1");
        let_exec_end_blocks(facts, plan);
    }

    /* A link may generate code too, from LTO objects. */
    struct list *flags = job->compiles ? &plan->compile_flags : &plan->link_flags;
    bool generates = !job->compiles || facts->demand != DEMAND_INPUTS;
    if (generates && plan->mechanism == MECHANISM_REMAP)
        list_add(flags, "-fdata-sections");
    if (job->compiles && generates)
        threads_compile(facts, plan);
    /* No pass keeps an atomic counter in a register. */
    if (generates && !job->loop_motion && plan->threads == THREADS_SHARED)
        keep_counts_in_memory(flags);
    if (job->links && job->partial_link) {
        /* gcc adds -lgcov even here, and the last link would then have two runtimes. */
        const char *empty = facts->toolchain->file("libgcov.a", "!<arch>\n");
        list_add(&plan->early_link_flags, text_format("-L%s", path_folder(empty)));
    } else if (job->links && !link_gcov(facts, plan)) {
        plan_refuse(plan,
                    "the linker does not run, or profcc cannot give the counters pages with it",
                    "link with a working -fuse-ld=bfd, gold, lld or mold");
    }
}

static bool runs_gcc(const struct facts *facts)
{
    return facts->compiler.family == FAMILY_GCC;
}

const struct instrumentation gcc_instrumentation = {FAMILY_GCC, runs_gcc, plan_gcc};
