#include "driver/plan/llvm_options.h"

#include <string.h>

/* "" for the bare option, "=value" for one with a value, NULL for another option. */
static const char *backend_setting(const struct span *span, const char *name)
{
    const char *rest = text_after(span->value + strspn(span->value, "-"), name);
    return rest && (!*rest || *rest == '=') ? rest : NULL;
}

bool llvm_option_is_off(const struct job *job, const char *name)
{
    bool disabled = false;
    for (size_t i = 0; i < job->backend_options.count; i++) {
        const char *setting = backend_setting(&job->backend_options.items[i], name);
        if (setting)
            disabled = text_matches_any(text_lower(setting), "=false =0");
    }
    return disabled;
}

void llvm_option_set(const struct facts *facts, struct plan *plan, const char *name,
                     const char *setting)
{
    const struct spans *given = &facts->job.backend_options;
    bool kept = false;
    for (size_t i = given->count; i-- > 0;) {
        const struct span *span = &given->items[i];
        if (!backend_setting(span, name))
            continue;
        for (size_t word = 0; word < span->count && (kept || !setting); word++)
            command_replace(plan->command, span->start + word, NULL);
        kept = true;
    }
    if (setting && !kept) {
        list_add(&plan->compile_flags, "-mllvm");
        list_add(&plan->compile_flags, text_format("-%s%s", name, setting));
    }
}

struct list llvm_loop_options(const struct facts *facts)
{
    struct list options = {0};
    if (llvm_option_is_off(&facts->job, "disable-licm-promotion"))
        return options;
    /* Context-sensitive PGO instruments after the passes below. Without them its functions would
     * not match those of the -fprofile-use build, so it takes the slower way. */
    if (facts->job.context.choice == CHOICE_ON && facts->compiler.wide_atomics) {
        list_add(&options, "instrprof-atomic-counter-update-all");
        return options;
    }
    /* This pass keeps a counter in a register, where a kill loses it. */
    list_add(&options, "disable-licm-promotion");
    /* This makes it a sum, which the vectoriser of clang 15 and later stores only once. */
    list_add(&options, "enable-load-in-loop-pre=false");
    /* It is a sum anyway where its value is known before the loop, as in one inlined twice. */
    list_add_words(&options, "force-vector-width=1 force-vector-interleave=1");
    /* This does a loop's work in memset or memcpy, and its counting afterwards. */
    list_add(&options, "disable-loop-idiom-all");
    return options;
}

void llvm_keep_counts_in_memory(const struct facts *facts, struct plan *plan)
{
    struct list loops = llvm_loop_options(facts);
    for (size_t i = 0; i < loops.count; i++) {
        int length = (int)strcspn(loops.items[i], "=");
        llvm_option_set(facts, plan, text_format("%.*s", length, loops.items[i]),
                        loops.items[i] + length);
    }
    if (loops.count) /* a pragma that asks for vectorising must not fail a -Werror build */
        list_add(&plan->compile_flags, "-Wno-pass-failed");
}

/* Merged calls have no line, so one that is left could not be placed. clang's assembler warns about
 * the line tables that clang itself has printed. */
void llvm_keep_lines(const struct facts *facts, struct plan *plan)
{
    struct list passes = text_split(MERGING_PASSES, ' ');
    if (facts->job.writes_assembly || !plan_line_tables(facts, plan, "-gline-tables-only"))
        return;
    for (size_t i = 0; i < passes.count; i++)
        llvm_option_set(facts, plan, passes.items[i], "=false");
}
