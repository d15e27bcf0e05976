#include "driver/plan/system_headers.h"

#include "base/path.h"
#include "base/process.h"
#include "driver/command/paths.h"
#include "driver/plan/llvm_options.h"
#include "format/gcda.h"

#include <string.h>

enum {
    FIRST_PREFIX_MAP_GCC = 12,
    FIRST_SYSTEM_COVERAGE_CLANG = 17
};

static const char *whole_name(const char *folder)
{
    return path_join(path_tidy(path_absolute(folder)), "");
}

/* gcc applies only the last map that fits a path, so ours have to do the work of the user's too. */
static void add_map(const struct facts *facts, struct plan *plan, const char *folder,
                    const char *mark)
{
    const char *option = facts->compiler.family == FAMILY_GCC ? "profile" : "coverage";
    const char *spellings[] = {path_join(folder, ""), whole_name(folder)};
    for (size_t i = 0; i < 2; i++) {
        const char *new = prefix_map_apply(plan->command, spellings[i]);
        bool is_used =
            !i || strlen(spellings[1]) < strlen(spellings[0]); /* gcc takes the shorter */
        if (is_used && *new && !strchr(new, '='))
            list_add(&plan->compile_flags,
                     text_format("-f%s-prefix-map=%s=%s%s", option, spellings[i], new, mark));
    }
}

static bool holds_any(const char *folder, struct list paths)
{
    for (size_t i = 0; i < paths.count; i++)
        if (text_starts(whole_name(paths.items[i]), whole_name(folder)))
            return true;
    return false;
}

void system_headers_mark(const struct facts *facts, struct plan *plan)
{
    static const char *const variables[] = {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    if (facts->compiler.major < FIRST_PREFIX_MAP_GCC)
        return;
    struct list named = command_values(plan->command, "-isystem");
    list_extend(&named, command_values(plan->command, "-idirafter"));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (process_variable(variables[i]))
            list_extend(&named, text_split(process_variable(variables[i]), host.search_separator));
    struct list marked = {0};
    struct list whole_names = {0};
    for (size_t i = 0; i < named.count; i++) {
        if (*named.items[i] && !holds_any(named.items[i], facts->job.sources)) {
            add_map(facts, plan, named.items[i], &GCNO_SYSTEM_MARK[1]);
            list_add(&marked, named.items[i]);
            list_add(&whole_names, whole_name(named.items[i]));
        }
    }
    struct list plain = marked.count ? command_values(plan->command, "-I") : (struct list){0};
    for (size_t i = 0; i < plain.count; i++) {
        bool is_below = false;
        for (size_t above = 0; above < marked.count; above++)
            is_below |= holds_any(marked.items[above], (struct list){plain.items + i, 1});
        if (is_below && !list_contains(whole_names, whole_name(plain.items[i])))
            add_map(facts, plan, plain.items[i], "");
    }
}

void system_headers_keep_precompiled(const struct facts *facts, struct plan *plan)
{
    bool has_header = false;
    for (size_t i = 0; i < plan->command->count; i++) {
        const char *word = plan->command->words[i].text;
        has_header |= word && text_matches(word, "*cmake_pch*.h*");
    }
    if (!has_header || facts->compiler.major < FIRST_SYSTEM_COVERAGE_CLANG ||
        facts->job.syntax != SYNTAX_GNU)
        return;
    llvm_option_set(facts, plan, "system-headers-coverage", "");
    system_headers_mark(facts, plan);
}
