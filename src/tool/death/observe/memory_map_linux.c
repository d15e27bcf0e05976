#include "tool/death/observe/memory_map.h"

#include "base/file.h"
#include "base/heap.h"
#include "base/map.h"
#include "format/hash.h"
#include "tool/death/record/recording.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAP_BYTES = 1 << 28
};

struct area {
    uint64_t start, end, offset, inode;
    const char *access, *path;
};

/* A line is "START-END ACCESS OFFSET DEVICE INODE   PATH". */
static bool read_area(char *line, struct area *area)
{
    area->start = strtoull(line, &line, 16);
    area->end = strtoull(line + (*line == '-'), &line, 16);
    if (strlen(line) < sizeof " rwxp")
        return false;
    area->access = line + 1;
    area->offset = strtoull(line + sizeof " rwxp", &line, 16);
    line += strspn(line, " ");
    area->inode = strtoull(line + strcspn(line, " "), &line, 10);
    area->path = line + strspn(line, " ");
    return *area->path == '/' || text_equal(area->path, "[vdso]");
}

static bool is_counted_in(const struct area *area)
{
    static struct map counted;
    struct bytes key =
        text_bytes(text_format("%llu %s", (unsigned long long)area->inode, area->path));
    if (map_get(&counted, key))
        return true;
    if (file_status(area->path).kind != FILE_REGULAR || !recording_is_counted_in(area->path))
        return false;
    if (counted.count > 10000)
        map_free(&counted);
    map_add(&counted, key);
    return true;
}

void memory_map_read(struct memory_map *map, int thread, bool wants_parts)
{
    struct bytes text;
    memory_map_free(map);
    if (!file_read(text_format("/proc/%d/maps", thread), MAP_BYTES, &text))
        return;
    map->text = heap_copy(text.data, text.size);
    struct mapped_module module = {.path = ""};
    bool is_listed = false;
    for (char *rest = map->text, *line; (line = strsep(&rest, "\n"));) {
        struct area area;
        if (!read_area(line, &area))
            continue;
        if (wants_parts && text_starts(area.access, "rw-s") && is_counted_in(&area))
            *HEAP_PUSH(map->parts, map->part_count) = (struct shared_part){area.path, area.offset};
        if (area.access[3] == 's')
            continue;
        if (!text_equal(area.path, module.path) || (!area.offset && area.start != module.end)) {
            module = (struct mapped_module){area.path, area.start, 0, area.inode};
            is_listed = false;
        }
        module.end = area.end;
        if (area.access[2] != 'x')
            continue;
        *(is_listed ? &map->modules[map->module_count - 1]
                    : HEAP_PUSH(map->modules, map->module_count)) = module;
        is_listed = true;
        map->layout = hash_number(hash_number(map->layout, module.start), module.inode);
    }
}

void memory_map_free(struct memory_map *map)
{
    free(map->text);
    free(map->modules);
    free(map->parts);
    *map = (struct memory_map){0};
}
