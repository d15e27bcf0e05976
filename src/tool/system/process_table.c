#include "tool/system/process_table.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

/* A stat file, as in proc(5). The fields are counted from the end of the name. */
enum {
    STAT_BYTES = 4096,
    STAT_STATE = 1,
    STAT_PARENT = 2,
    STAT_FLAGS = 7,
    STAT_PENDING = 29
};

struct relation {
    long id;
    struct task task;
};

struct task task_read(long id)
{
    struct arena_mark mark = arena_mark();
    struct task task = {0};
    struct bytes text;
    const char *name_end =
        file_read(text_format("/proc/%ld/task/%ld/stat", id, id), STAT_BYTES, &text)
            ? strrchr((const char *)text.data, ')')
            : NULL;
    struct list fields = text_split(name_end ? name_end : "", ' ');
    if (fields.count > STAT_PENDING)
        task = (struct task){*fields.items[STAT_STATE], strtol(fields.items[STAT_PARENT], NULL, 10),
                             strtoul(fields.items[STAT_FLAGS], NULL, 10),
                             strtoul(fields.items[STAT_PENDING], NULL, 10)};
    arena_release(mark);
    return task;
}

bool task_is_alive(struct task task)
{
    return task.state && task.state != 'Z' && task.state != 'X';
}

static struct ids ids_in(const char *folder)
{
    struct ids ids = {0};
    struct list names = {0};
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        if (strchr("123456789", *names.items[i]))
            *ARENA_PUSH(ids.items, ids.count) = strtol(names.items[i], NULL, 10);
    return ids;
}

struct ids process_threads(long process)
{
    return ids_in(text_format("/proc/%ld/task", process));
}

static size_t list_by_ps(struct relation **all)
{
    size_t count = 0;
    struct buffer output = {0};
    process_run(text_split("ps -A -o pid= -o ppid= -o state=", ' '), CAPTURE_OUTPUT, &output);
    struct list lines = text_split(buffer_text(&output), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        char *rest;
        struct relation *relation = ARENA_PUSH(*all, count);
        relation->id = strtol(lines.items[i], &rest, 10);
        relation->task.parent = strtol(rest, &rest, 10);
        relation->task.state = rest[strspn(rest, " ")];
    }
    return count;
}

static size_t list_processes(struct relation **all)
{
    if (file_status("/proc/self/stat").kind == FILE_MISSING)
        return list_by_ps(all);
    struct ids ids = ids_in("/proc");
    *all = arena_allocate(ids.count, sizeof **all);
    for (size_t i = 0; i < ids.count; i++)
        (*all)[i] = (struct relation){ids.items[i], task_read(ids.items[i])};
    return ids.count;
}

struct ids process_descendants(long process, long spared)
{
    struct relation *all = NULL;
    size_t count = list_processes(&all);
    struct map family = {0};
    struct ids alive = {0};
    map_add(&family, KEY_OF(process));
    for (size_t before = 0; before < family.count;) {
        before = family.count;
        for (const struct relation *one = all; one < all + count; one++)
            if (one->id > 0 && one->id != spared && map_get(&family, KEY_OF(one->task.parent)) &&
                map_add(&family, KEY_OF(one->id)) &&
                (task_is_alive(one->task) || process_threads(one->id).count > 1))
                *ARENA_PUSH(alive.items, alive.count) = one->id;
    }
    map_free(&family);
    return alive;
}
