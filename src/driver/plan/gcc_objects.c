/* clang links objects that gcc instrumented, and so builds the runtime for gcc's data. */
#include "driver/command/inputs.h"
#include "driver/plan/link_gcov.h"
#include "driver/plan/threads.h"

static bool links_gcc_objects(const struct facts *facts)
{
    return facts->job.links && !facts->job.partial_link &&
           facts->input_traits & INPUT_GCOV_COUNTERS && !clang_gcov_instrumentation.applies(facts);
}

static void plan_gcc_objects(const struct facts *facts, struct plan *plan)
{
    threads_choose(facts, plan, true, NULL);
    if (facts->input_traits & INPUT_LLVM_COUNTERS ||
        (facts->job.compiles && facts->demand != DEMAND_INPUTS))
        plan_refuse_mixture(facts, plan);
    else if (plan->runtime != RUNTIME_PROFCC || !link_gcov(facts, plan))
        plan_refuse(plan, "profcc has no runtime for gcc's counters in this link", NULL);
}

const struct instrumentation gcc_objects_instrumentation = {FAMILY_GCC, links_gcc_objects,
                                                            plan_gcc_objects};
