#include "driver/plan/system_headers.h"

#include "base/path.h"
#include "base/process.h"
#include "format/gcda.h"

#include <string.h>

enum {
    FIRST_PREFIX_MAP_GCC = 12
};

/* The values of an option, whether they are joined to it or follow it. */
static struct list values_of(const struct command *command, const char *option)
{
    struct list values = {0};
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->words[i].text;
        const char *value = word ? text_after(word, option) : NULL;
        if (value && !*value && i + 1 < command->count)
            value = command->words[++i].text;
        if (value && *value)
            list_add(&values, value);
    }
    return values;
}

static const char *whole_name(const char *folder)
{
    return path_join(path_tidy(path_absolute(folder)), "");
}

/* gcc applies only the last map that fits a path, so ours have to do the work of the user's too. */
static const char *as_mapped(const struct command *command, const char *path)
{
    for (size_t i = command->count; i-- > 0;) {
        const char *word = command->words[i].text;
        if (!word || !text_matches_any(word, "-ffile-prefix-map=*=* -fprofile-prefix-map=*=*"))
            continue;
        const char *old = strchr(word, '=') + 1;
        const char *new = strrchr(word, '=') + 1;
        const char *rest = text_after(path, text_copy(old, (size_t)(new - old - 1)));
        if (rest)
            return text_format("%s%s", new, rest);
    }
    return path;
}

static void add_map(struct plan *plan, const char *folder, const char *mark)
{
    const char *spellings[] = {path_join(folder, ""), whole_name(folder)};
    for (size_t i = 0; i < 2; i++) {
        const char *new = as_mapped(plan->command, spellings[i]);
        bool is_used =
            !i || strlen(spellings[1]) < strlen(spellings[0]); /* gcc takes the shorter */
        if (is_used && *new && !strchr(new, '='))
            list_add(&plan->compile_flags,
                     text_format("-fprofile-prefix-map=%s=%s%s", spellings[i], new, mark));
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
    struct list named = values_of(plan->command, "-isystem");
    list_extend(&named, values_of(plan->command, "-idirafter"));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (process_variable(variables[i]))
            list_extend(&named, text_split(process_variable(variables[i]), host.search_separator));
    struct list marked = {0};
    struct list whole_names = {0};
    for (size_t i = 0; i < named.count; i++) {
        if (*named.items[i] && !holds_any(named.items[i], facts->job.sources)) {
            add_map(plan, named.items[i], &GCNO_SYSTEM_MARK[1]);
            list_add(&marked, named.items[i]);
            list_add(&whole_names, whole_name(named.items[i]));
        }
    }
    struct list plain = marked.count ? values_of(plan->command, "-I") : (struct list){0};
    for (size_t i = 0; i < plain.count; i++) {
        bool is_below = false;
        for (size_t above = 0; above < marked.count; above++)
            is_below |= holds_any(marked.items[above], (struct list){plain.items + i, 1});
        if (is_below && !list_contains(whole_names, whole_name(plain.items[i])))
            add_map(plan, plain.items[i], "");
    }
}
