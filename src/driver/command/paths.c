#include "driver/command/paths.h"

#include <string.h>

#define PREFIX_MAPS "-ffile-prefix-map=*=* -fprofile-prefix-map=*=* -fcoverage-prefix-map=*=*"

struct list command_values(const struct command *command, const char *option)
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

/* What each map that fits makes of the path, the last map first. */
static struct list map_path(const struct command *command, const char *path, bool is_backwards)
{
    struct list results = {0};
    for (size_t i = command->count; i-- > 0;) {
        const char *word = command->words[i].text;
        if (!word || !text_matches_any(word, PREFIX_MAPS))
            continue;
        const char *new = strrchr(word, '=') + 1;
        const char *old = strchr(word, '=') + 1;
        old = text_copy(old, (size_t)(new - old - 1));
        const char *rest = text_after(path, is_backwards ? new : old);
        if (rest)
            list_add(&results, text_format("%s%s", is_backwards ? old : new, rest));
    }
    list_add(&results, path);
    return results;
}

const char *prefix_map_apply(const struct command *command, const char *path)
{
    return map_path(command, path, false).items[0];
}

struct list prefix_map_undo(const struct command *command, const char *name)
{
    return map_path(command, name, true);
}
