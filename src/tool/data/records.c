#include "tool/data/records.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/data/named_runs.h"

#include <errno.h>
#include <stdio.h>

enum {
    FIRST_SUMMING_BYTES = 1 << 16,
    MANY_GROUPS = 200
};

/* A record only grows between summings, so of two copies the longer one is as a rule the later. */
void records_read(struct record *record, struct inventory *data, int sign)
{
    struct map longest = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < data->records.count; i++) {
            const char *path = data->records.items[i];
            struct bytes file;
            if (!file_map(path, &file) || !file.size)
                continue;
            void **chosen = map_place(&longest, record_identity(file));
            if (!pass && (!*chosen || file_status(*chosen).size < file.size))
                *chosen = (void *)path;
            struct record trial = {0};
            const char *problem = pass && *chosen == path ? record_parse(&trial, file, 1) : NULL;
            if (problem)
                inventory_pass_over(data, path, problem);
            else if (pass && *chosen == path)
                record_parse(record, file, sign);
            record_close(&trial);
            file_unmap(file);
        }
    }
    map_free(&longest);
}

/* Whenever its size passes a power of two. */
static bool is_due(uint64_t before, uint64_t after)
{
    return after >= FIRST_SUMMING_BYTES && (before ^ after) > before;
}

static bool sum_up(const char *path, struct bytes file, struct bytes more,
                   bool (*is_current)(const struct group *group))
{
    struct record all = {0};
    struct buffer text = {0};
    size_t whole = file.size;
    while (whole && file.data[whole - 1] != '\n')
        whole--;
    buffer_add(&text, file.data, whole);
    buffer_add(&text, more.data, more.size);
    const char *problem = record_parse(&all, buffer_bytes(&text), 1);
    record_close(&all);
    if (problem)
        return file_publish(path, buffer_bytes(&text));
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.count < MANY_GROUPS || is_current(all.groups[i]))
            all.groups[kept++] = all.groups[i];
    all.count = kept;
    struct bytes groups = record_print(&all, false);
    text.size = record_identity(buffer_bytes(&text)).size + 1;
    buffer_add(&text, groups.data, groups.size);
    return file_publish(path, buffer_bytes(&text));
}

static bool append_locked(const char *path, struct bytes more,
                          bool (*is_current)(const struct group *group))
{
    struct bytes file = text_bytes("");
    if (!file_map(path, &file) && errno != ENOENT)
        return false;
    if (record_identity(file).size == file.size) {
        struct bytes first_line = record_print(&(struct record){0}, true);
        more =
            text_bytes(text_format("%.*s%.*s", (int)first_line.size, (const char *)first_line.data,
                                   (int)more.size, (const char *)more.data));
    }
    bool written;
    if (file.size &&
        (file.data[file.size - 1] != '\n' || is_due(file.size, file.size + more.size))) {
        written = sum_up(path, file, more, is_current);
    } else {
        FILE *stream = fopen(path, "ab");
        written = stream && fwrite(more.data, 1, more.size, stream) == more.size;
        written = stream && fclose(stream) == 0 && written;
    }
    file_unmap(file);
    return written;
}

bool records_append(const char *path, struct bytes more,
                    bool (*is_current)(const struct group *group))
{
    if (!folder_make(path_folder(path), false))
        return false;
    intptr_t lock = file_lock(text_format("%s.lock", path));
    bool written = append_locked(path, more, is_current);
    int cause = errno;
    file_unlock(lock);
    errno = cause;
    return written;
}

void records_clean(struct cleaning *cleaning)
{
    struct list paths = cleaning->data.records;
    for (size_t i = 0; i < paths.count && !cleaning->live.count; i++)
        if (cleaning_may_remove(cleaning, paths.items[i], record_has_magic))
            cleaning_remove(cleaning, paths.items[i]);
    paths = cleaning->data.run_labels;
    for (size_t i = 0; i < paths.count && !cleaning->live.count; i++)
        if (named_run_read(paths.items[i]))
            cleaning_remove(cleaning, paths.items[i]);
}
