#include "driver/plan/link_unwind.h"

#include "driver/plan/link.h"
#include "driver/plan/threads.h"

/* As runtime/unwind/hooks.h lists them. */
#define UNWINDER_WRAPS "-Wl,--wrap=_Unwind_SetIP,--wrap=__cxa_begin_catch"
#define COMMON_NAMES                                                                               \
    "longjmp _longjmp siglongjmp __longjmp_chk _exit _Exit abort __assert_fail vfork "             \
    "pthread_exit __pthread_unwind_next"

static void wrap_common_names(struct plan *plan, struct runtime_recipe *recipe)
{
    struct list names = text_split(COMMON_NAMES, ' ');
    for (size_t i = 0; i < names.count; i++) {
        if (link_user_wraps(plan, names.items[i])) {
            list_add(&recipe->flags, "-DPROFCC_OWN_WRAPS");
            return;
        }
    }
    list_add(&plan->link_flags, text_format("-Wl,--wrap=%s", list_join(names, ",--wrap=")));
}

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
        wrap_common_names(plan, &recipe);
    if (facts->job.static_program)
        list_add(flags, "-Wl,--eh-frame-hdr");
    list_add(flags, "-Wl,-u,__pcc_call_recorder");
    link_add_word(flags, facts->toolchain->runtime(facts, &recipe));
}
