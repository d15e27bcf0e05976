/* clang instruments for .gcda files. profcc has no runtime for these counters. */
#include "driver/plan/plan.h"

static bool asks_only_for_gcov(const struct facts *facts)
{
    return facts->job.arcs.choice == CHOICE_ON && !job_has_llvm_flag(&facts->job);
}

static void plan_clang_gcov(const struct facts *facts, struct plan *plan)
{
    (void)facts;
    plan_refuse(plan, "clang's gcov-style coverage (--coverage) has no continuous mode",
                "use -fprofile-instr-generate -fcoverage-mapping instead, or build with gcc");
}

const struct instrumentation clang_gcov_instrumentation = {FAMILY_CLANG, asks_only_for_gcov,
                                                           plan_clang_gcov};
