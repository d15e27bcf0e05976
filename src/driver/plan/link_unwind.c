#include "driver/plan/link_unwind.h"

#include "driver/plan/link.h"
#include "driver/plan/threads.h"

/* As runtime/unwind/hooks.h lists them. */
#define UNWINDER_WRAPS "-Wl,--wrap=_Unwind_SetIP,--wrap=__cxa_begin_catch"
#define COMMON_WRAPS                                                                               \
    "-Wl,--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp,--wrap=__longjmp_chk,--wrap=_exit,"      \
    "--wrap=_Exit,--wrap=abort,--wrap=__assert_fail,--wrap=vfork,--wrap=pthread_exit,"             \
    "--wrap=__pthread_unwind_next"

void link_unwind(const struct facts *facts, struct plan *plan)
{
    struct runtime_recipe recipe = threads_recipe(facts, "unwind");
    struct list *flags = &plan->link_flags;
    if (!plan_is_x86_64_linux(facts) ||
        !text_matches_any(recipe.system, "program sanitized static"))
        return;
    recipe.archive = "unwind" RUNTIME_SUFFIX;
    list_add(flags, UNWINDER_WRAPS);
    if (!text_equal(recipe.system, "program"))
        list_add(flags, COMMON_WRAPS);
    if (facts->job.static_program)
        list_add(flags, "-Wl,--eh-frame-hdr");
    list_add(flags, "-Wl,-u,__pcc_call_recorder");
    link_add_word(flags, facts->toolchain->runtime(facts, &recipe));
}
