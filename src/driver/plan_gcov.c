/* The plan for gcc. */
#include "driver/plan.h"

#include "base/path.h"
#include "driver/inputs.h"
#include "format/gcda.h"

#define SOURCES                                                                                    \
    "format/gcda.c format/flow.c format/journal.c runtime/text.c runtime/gcov/fold.c "             \
    "runtime/gcov/paths.c runtime/gcov/units.c runtime/gcov/journal_file.c "                       \
    "runtime/gcov/keeper.c runtime/gcov/profilers.c runtime/gcov/api.c "
#define LINUX_SOURCES                                                                              \
    "runtime/os_linux.c runtime/replace_linux.c runtime/module_elf.c runtime/gcov/host_elf.c "     \
    "runtime/gcov/processes_posix.c"
#define WINDOWS_SOURCES                                                                            \
    "runtime/os_windows.c runtime/replace_windows.c runtime/module_coff.c "                        \
    "runtime/gcov/host_coff.c"

static const char script[] = "SECTIONS {\n"
                             "  .profcc_counters (NOLOAD) : {\n"
                             "    KEEP(*(.bss.__gcov.start))\n"
                             "    *(.bss.__gcov[0-9]* .lbss.__gcov[0-9]*)\n"
                             "    KEEP(*(.bss.__gcovEND))\n"
                             "  }\n"
                             "} INSERT BEFORE .bss;\n";
static const char order[] = ".bss.__gcov.start\n.bss.__gcov[0-9]*\n.bss.__gcovEND\n";

/* Has the linker put the counters between the runtime's markers. False if it has no way to. */
static bool isolate_counters(const struct facts *facts, struct list *flags)
{
    const struct workshop *workshop = facts->workshop;
    enum linker_kind linker = workshop->linker(facts).kind;
    if (linker == LINKER_BFD || linker == LINKER_LLD)
        plan_add_linker_word(flags, text_format("--script=%s", workshop->file("gcov.ld", script)));
    else if (linker == LINKER_GOLD)
        plan_add_linker_word(
            flags, text_format("--section-ordering-file=%s", workshop->file("gcov.order", order)));
    else if (linker == LINKER_MOLD) /* it sorts output sections by name */
        list_add(flags, "-Wl,--unique=.bss.__gcov*");
    return linker != LINKER_UNKNOWN;
}

/* The runtime is one object and goes first, so that a -lgcov of the user's finds nothing to add
 * but the simple profilers. */
bool plan_gcov_link(const struct facts *facts, struct plan *plan)
{
    bool elf = facts->row->format == FORMAT_ELF;
    struct list *first = &plan->early_link_flags;
    if (elf && !isolate_counters(facts, first))
        return false;
    struct recipe recipe = {.name = "libprofcc_gcov.a"};
    list_add(&recipe.members, elf ? SOURCES LINUX_SOURCES : SOURCES WINDOWS_SOURCES);
    list_add(&recipe.flags, "-O1"); /* its time goes on system calls, and this halves the build */
    list_add(first, "-Wl,-u,pcc_gcov_runtime");
    plan_add_linker_word(first, facts->workshop->runtime(facts, &recipe));
    list_add(&plan->link_flags, "-Wl,-lgcov");
    list_add_words(&plan->link_flags,
                   "-Wl,--exclude-libs,libgcov.a -Wl,--exclude-libs,libprofcc_gcov.a");
    return true;
}

static bool is_refused(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    int major = facts->compiler.major;
    const char *asked = job->continuous.value;
    if (major && (major < GCC_OLDEST || major > GCC_NEWEST))
        plan_refuse(plan, text_format("profcc does not know the counters of gcc %d", major),
                    text_format("use gcc %d to %d", GCC_OLDEST, GCC_NEWEST));
    else if (plan->runtime != RUNTIME_PROFCC)
        plan_refuse(plan, "gcc's own runtime has no continuous mode", NULL);
    else if (asked && !text_equal(asked, mechanism_names[plan->mechanism]))
        plan_refuse(plan, text_format("the %s mechanism is not available with this gcc", asked),
                    "use plain -fprofile-continuous");
    else if (job->info_section)
        plan_refuse(plan, "-fprofile-info-section hides the counters from any runtime",
                    "drop it, or build with -fno-profile-continuous");
    else if (facts->input_traits & INPUT_LLVM_COUNTERS)
        plan_refuse(plan, "gcc cannot link the runtime for objects that clang instrumented",
                    "link with that clang");
    return plan->mechanism == MECHANISM_NONE;
}

/* -fcondition-coverage and -fpath-coverage count, but write no notes for a report. */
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

void plan_gcov(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (is_refused(facts, plan))
        return;
    if (job->compiles && job->uses_profile && lacks_instrumentation(facts, plan)) {
        plan_refuse(plan, "gcc cannot add coverage to a build that has -fprofile-use",
                    "add -fno-profile-continuous");
        return;
    }
    if (job->compiles && lacks_instrumentation(facts, plan))
        list_add(&plan->compile_flags, "--coverage");

    /* A link may generate code too, from LTO objects. */
    struct list *flags = job->compiles ? &plan->compile_flags : &plan->link_flags;
    bool generates = !job->compiles || facts->demand != DEMAND_INPUTS;
    if (generates && plan->mechanism == MECHANISM_REMAP)
        list_add(flags, "-fdata-sections");
    if (generates && !job->loop_motion)
        keep_counts_in_memory(flags);
    if (job->links && job->partial_link) {
        /* gcc adds -lgcov even here, and the last link would then have two runtimes. */
        const char *empty = facts->workshop->file("libgcov.a", "!<arch>\n");
        list_add(&plan->early_link_flags, text_format("-L%s", path_folder(empty)));
    } else if (job->links && !plan_gcov_link(facts, plan)) {
        plan_refuse(plan,
                    "the linker does not run, or profcc cannot give the counters pages with it",
                    "link with a working -fuse-ld=bfd, gold, lld or mold");
    }
}
