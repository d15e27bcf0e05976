#include "tool/model/path_map.h"

#include "base/arena.h"

#include <string.h>

static const char *less_slashes(const char *text, size_t length)
{
    while (length && strchr("/\\", text[length - 1]))
        length--;
    return text_copy(text, length);
}

void path_map_add(struct path_map *map, const char *rule)
{
    const char *new = strchr(rule, '=') + 1;
    const char *old = less_slashes(rule, strcspn(rule, "="));
    *ARENA_PUSH(map->rules, map->count) = (struct path_rule){list_join(text_split(old, '\\'), "/"),
                                                             less_slashes(new, strlen(new)), false};
}

const char *path_map_apply(const struct path_map *map, const char *path)
{
    for (size_t i = 0; i < map->count; i++) {
        const char *rest = text_after(path, map->rules[i].old);
        if (!rest || (*rest && *rest != '/'))
            continue;
        map->rules[i].used = true;
        return text_format("%s%s", map->rules[i].new, rest);
    }
    return NULL;
}

void path_map_report_unused(const struct path_map *map)
{
    for (size_t i = 0; i < map->count; i++)
        if (!map->rules[i].used)
            warn("--path-map %s=%s matches nothing: the data has no path under %s",
                 map->rules[i].old, map->rules[i].new, map->rules[i].old);
}
