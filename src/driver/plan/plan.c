#include "driver/plan/plan.h"

bool plan_is_msvc(const struct facts *facts)
{
    return facts->target.row->format == FORMAT_COFF &&
           facts->target.row->linker_style == STYLE_MSVC;
}

bool plan_is_mingw(const struct facts *facts)
{
    return facts->target.row->format == FORMAT_COFF && facts->target.row->linker_style == STYLE_GNU;
}

void plan_refuse(struct plan *plan, const char *reason, const char *way_out)
{
    *plan = (struct plan){
        .command = plan->command,
        .reason = reason,
        .way_out = way_out ? way_out : WITHOUT_CONTINUOUS,
    };
}

void plan_refuse_mixture(const struct facts *facts, struct plan *plan)
{
    plan_refuse(plan, "one module cannot hold the runtimes for both clang's and gcc's counters",
                "build it with one compiler. If the build was configured with PROFCC_CC or "
                "PROFCC_CXX, set them again, "
                "or use CC=\"profcc gcc\", which a build remembers");
    /* A link that names a runtime by hand is mixed on purpose. */
    plan->stops = !facts->job.partial_link && !list_contains(facts->job.libraries, "gcov");
}

bool plan_line_tables(const struct facts *facts, struct plan *plan, const char *flag)
{
    if (!text_matches(facts->target.triple.normal, "*-linux*") || plan->runtime != RUNTIME_PROFCC)
        return false;
    bool chosen = facts->job.chooses_debug_level;
    /* Assembly that has line tables of its own cannot be given more. */
    for (size_t i = 0; i < facts->job.sources.count; i++)
        chosen |= text_matches_any(facts->job.sources.items[i], "*.s *.S *.sx");
    if (!chosen)
        list_add(&plan->compile_flags, flag);
    return true;
}
