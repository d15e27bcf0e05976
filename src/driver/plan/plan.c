#include "driver/plan/plan.h"

struct plan plan_start(const struct facts *facts, enum family column, struct command *command)
{
    const struct support *support = &facts->target.row->support[column];
    bool has_entry = support->reason && *support->reason;
    return (struct plan){.command = command,
                         .mechanism = support->mechanism,
                         .runtime = support->runtime,
                         .reason = has_entry ? support->reason
                                             : "the target's row has no entry for that compiler"};
}

int plan_raw_format(const struct facts *facts)
{
    return facts->instrumenter ? facts->raw_format : facts->compiler.raw_format;
}

void plan_replace_inputs(const struct facts *facts, struct plan *plan,
                         const char *(*copy)(const struct facts *facts, const char *word))
{
    struct command *command = plan->command;
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->words[i].text;
        if (!word ||
            (i && command->words[i - 1].text && text_equal(command->words[i - 1].text, "-o")))
            continue;
        struct list parts =
            text_starts(word, "-Wl,") ? text_split(word, ',') : (struct list){&word, 1};
        for (size_t part = 0; part < parts.count; part++) {
            const char *path = copy(facts, parts.items[part]);
            if (path)
                parts.items[part] = path;
        }
        command_replace(command, i, list_join(parts, ","));
    }
}

bool plan_is_msvc(const struct facts *facts)
{
    return facts->target.row->format == FORMAT_COFF &&
           facts->target.row->linker_style == STYLE_MSVC;
}

bool plan_is_mingw(const struct facts *facts)
{
    return facts->target.row->format == FORMAT_COFF && facts->target.row->linker_style == STYLE_GNU;
}

bool plan_is_x86_64_linux(const struct facts *facts)
{
    const char *triple = facts->target.triple.normal;
    return text_matches_any(triple, "x86_64-*-linux* amd64-*-linux*") &&
           !text_ends(triple, "x32") && !list_contains(facts->job.target_flags, "-mx32") &&
           facts->target.row->format == FORMAT_ELF;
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
