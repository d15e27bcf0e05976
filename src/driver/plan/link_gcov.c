#include "driver/plan/link_gcov.h"

#include "driver/command/inputs.h"
#include "driver/plan/link.h"
#include "driver/plan/threads.h"
#include "format/sections.h"

static const char script[] =
    "SECTIONS {\n"
    "  .profcc_counters (NOLOAD) : {\n"
    "    KEEP(*(" GCOV_START_MARKER "))\n"
    "    *(" GCOV_COUNTERS "[0-9]* " GCOV_LARGE_COUNTERS "[0-9]* " CLANG_GCOV_COUNTERS "*)\n"
    "    KEEP(*(" GCOV_END_MARKER "))\n"
    "  }\n"
    "} INSERT BEFORE .bss;\n";
static const char order[] =
    GCOV_START_MARKER "\n" GCOV_COUNTERS "[0-9]*\n" CLANG_GCOV_COUNTERS "*\n" GCOV_END_MARKER "\n";

/* Has the linker put the counters between the runtime's markers. False if it has no way to. */
static bool isolate_counters(const struct facts *facts, struct list *flags)
{
    const struct toolchain *toolchain = facts->toolchain;
    enum linker_kind linker = toolchain->linker(facts).kind;
    if (linker == LINKER_BFD || linker == LINKER_LLD)
        link_add_word(flags, text_format("--script=%s", toolchain->file("gcov.ld", script)));
    else if (linker == LINKER_GOLD)
        link_add_word(
            flags, text_format("--section-ordering-file=%s", toolchain->file("gcov.order", order)));
    else if (linker == LINKER_MOLD) /* it sorts output sections by name */
        list_add(flags, "-Wl,--unique=.bss.__*gcov*");
    return linker != LINKER_UNKNOWN;
}

/* The runtime goes first, so that a -lgcov of the user's finds nothing to add
 * but the simple profilers. */
bool link_gcov(const struct facts *facts, struct plan *plan)
{
    struct list *first = &plan->early_link_flags;
    if (facts->target.row->format == FORMAT_ELF && !isolate_counters(facts, first))
        return false;
    struct runtime_recipe recipe = link_recipe(facts, "gcov", "gcov" RUNTIME_SUFFIX);
    list_add(&recipe.flags, "-O1"); /* its time goes on system calls, and this halves the build */
    list_add(first, "-Wl,-u,__pcc_gcov_runtime");
    if (plan->threads == THREADS_SHARED)
        list_add(&recipe.flags, "-DPROFCC_SHARED_CODE");
    if (facts->target.row->format == FORMAT_ELF) {
        link_watched_calls(facts, plan, &recipe);
        threads_plan_proof(facts, plan, true);
    }
    /* Atomic counters need nothing at a thread's start, but the record of left calls does. */
    bool records_calls = facts->compiler.family != FAMILY_GCC && plan_is_x86_64_linux(facts);
    if (facts->target.row->format == FORMAT_ELF &&
        (plan->threads != THREADS_ATOMIC || records_calls)) {
        struct runtime_recipe threads = threads_recipe(facts, "gcov-threads");
        threads_link(facts, plan, &threads, first);
        if (text_equal(threads.system, "static")) /* again, for the objects that call clone */
            link_add_word(&plan->link_flags, facts->toolchain->runtime(facts, &threads));
    }
    /* Among archives, mold 1.10 prefers the toolchain's __gcov_dump to our weak one. */
    bool is_mold = facts->target.row->format == FORMAT_ELF &&
                   facts->toolchain->linker(facts).kind == LINKER_MOLD;
    if (is_mold)
        list_add(first, "-Wl,--whole-archive");
    link_add_word(first, facts->toolchain->runtime(facts, &recipe));
    if (is_mold)
        list_add(first, "-Wl,--no-whole-archive");
    if (facts->compiler.family == FAMILY_GCC || facts->input_traits & INPUT_GCOV_COUNTERS)
        list_add(&plan->link_flags, "-Wl,-lgcov");
    list_add(&plan->link_flags, "-Wl,--exclude-libs,libgcov.a");
    if (facts->target.row->format != FORMAT_ELF) /* where nothing is hidden by itself */
        list_add(&plan->link_flags, "-Wl,--exclude-libs,gcov" RUNTIME_SUFFIX);
    return true;
}
