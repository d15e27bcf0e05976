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
