/* A C compiler links what rustc instrumented: as rustc's linker, or with a static library of Rust.
 * It builds the runtime too, in the format of the objects. */
#include "driver/command/inputs.h"
#include "driver/plan/link_llvm.h"
#include "driver/plan/threads.h"
#include "format/versions.h"

static bool links_rust(const struct facts *facts)
{
    const struct job *job = &facts->job;
    if (facts->rust_link)
        return facts->input_traits & INPUT_LLVM_COUNTERS || facts->rust_link->is_explicit;
    return job->links && !job->partial_link && facts->input_traits & INPUT_RUST &&
           facts->input_traits & INPUT_LLVM_COUNTERS && job->arcs.choice != CHOICE_ON &&
           (!job->compiles || facts->demand == DEMAND_INPUTS);
}

/* The objects decide, since a crate with no counters of its own may link those of any clang. */
static int choose_format(const struct facts *facts, int preferred)
{
    for (int format = PROFRAW_NEWEST;
         format >= PROFRAW_OLDEST && (!preferred || !inputs_fit(facts->input_traits, preferred));
         format--)
        if (inputs_fit(facts->input_traits, format))
            return format;
    return preferred ? preferred : PROFRAW_NEWEST;
}

static void plan_rust_link(const struct facts *facts, struct plan *plan)
{
    if (facts->input_traits & INPUT_GCOV_COUNTERS) {
        plan_refuse_mixture(facts, plan);
        plan->way_out = "compile the C code with clang, or with -fno-profile-continuous";
        return;
    }
    const struct rust_link *link = facts->rust_link;
    int own_format = link ? profraw_format_of(link->llvm_major) : 0;
    struct facts rust = *facts;
    rust.raw_format = choose_format(facts, own_format);
    rust.instrumenter = link && rust.raw_format == own_format
                            ? text_format("rustc %s LLVM %d", link->version, link->llvm_major)
                            : "rustc";
    if (!rust.job.update)
        rust.job.update = "prefer-atomic";
    plan->relocation = plan->mechanism == MECHANISM_RELOCATE;
    plan->lists_rust_sources = link != NULL;
    threads_choose(&rust, plan, true, RUST_OBSTACLE);
    link_llvm(&rust, plan);
}

const struct instrumentation rust_link_instrumentation = {FAMILY_RUSTC, links_rust, plan_rust_link};
