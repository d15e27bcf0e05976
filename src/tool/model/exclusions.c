#include "tool/model/exclusions.h"

#include "base/arena.h"

#include <string.h>

static void add_pattern(struct patterns *patterns, const char *expression)
{
    patterns->items = (const struct pattern **)arena_grow((void *)patterns->items, patterns->count,
                                                          sizeof(void *));
    patterns->items[patterns->count++] = pattern_compile(expression);
}

struct exclusions exclusions_make(struct list lines, struct list branches, struct list functions)
{
    struct exclusions exclusions = {0};
    for (size_t i = 0; i < lines.count; i++)
        add_pattern(&exclusions.lines, lines.items[i]);
    for (size_t i = 0; i < branches.count; i++)
        add_pattern(&exclusions.branches, branches.items[i]);
    for (size_t i = 0; i < functions.count; i++) {
        const char *name = functions.items[i];
        if (text_matches(name, "/?*/"))
            add_pattern(&exclusions.functions,
                        text_format("(%.*s)$", (int)strlen(name) - 2, name + 1));
        else
            list_add(&exclusions.function_names, name);
    }
    return exclusions;
}

bool exclusions_are_given(const struct exclusions *exclusions)
{
    return exclusions->lines.count || exclusions->branches.count || exclusions->functions.count ||
           exclusions->function_names.count;
}

bool exclusions_have_function(const struct exclusions *exclusions, const char *name)
{
    return list_contains(exclusions->function_names, name) ||
           patterns_match(exclusions->functions, name);
}

bool patterns_match(struct patterns patterns, const char *text)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (pattern_matches(patterns.items[i], text))
            return true;
    return false;
}
