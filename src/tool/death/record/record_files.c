#include "tool/death/record/record_files.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/death/record/record_text.h"
#include "tool/death/record/recording.h"
#include "tool/store/named_runs.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_SUMMING_BYTES = 1 << 16,
    MANY_GROUPS = 200
};

static void add_file(struct record *record, struct inventory *data, const char *path,
                     struct bytes file, int sign)
{
    struct record own = {0};
    const char *problem = record_parse(&own, file);
    record_close(&own);
    if (problem)
        inventory_pass_over(data, path, problem);
    for (size_t i = 0; i < own.count && !problem; i++) {
        const struct group *group = own.groups[i];
        if (sign > 0 || record_find(record, group->id))
            record_add_rows(record, record_group(record, group->id), group, sign);
    }
}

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
            void **chosen = map_place(&longest, record_has_magic(file) ? record_identity(file)
                                                                       : text_bytes(path));
            if (!pass && (!*chosen || file_status(*chosen).size < file.size))
                *chosen = (void *)path;
            if (pass && *chosen == path)
                add_file(record, data, path, file, sign);
            file_unmap(file);
        }
    }
    map_free(&longest);
}

static struct bytes whole_file(struct bytes identity, struct bytes lines)
{
    struct buffer text = {0};
    buffer_add_text(&text, record_first_line(identity));
    buffer_add(&text, lines.data, lines.size);
    return buffer_bytes(&text);
}

void records_snapshot(struct inventory *data, const char *folder)
{
    struct record sum = {0};
    records_read(&sum, data, 1);
    record_close(&sum);
    if (sum.count)
        write_file(path_join(folder, RECORD_NAME), whole_file(text_bytes(""), record_print(&sum)));
}

/* Whenever its size passes a power of two. */
static bool is_due(uint64_t before, uint64_t after)
{
    return after >= FIRST_SUMMING_BYTES && (before ^ after) > before;
}

/* This also brings a file to the present version. */
static const char *sum_up(const char *path, struct bytes file, struct bytes more)
{
    struct record all = {0};
    const char *problem = record_parse(&all, file);
    if (!problem)
        problem = record_parse(&all, whole_file(text_bytes(""), more));
    record_close(&all);
    if (problem)
        return problem;
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.count < MANY_GROUPS || recording_has_counts(all.groups[i]->id))
            all.groups[kept++] = all.groups[i];
    all.count = kept;
    return file_publish(path, whole_file(record_identity(file), record_print(&all)))
               ? NULL
               : strerror(errno);
}

static const char *append_to(const char *path, struct bytes file, struct bytes more)
{
    if (!file.size || !memchr(file.data, '\n', file.size))
        return file_write(path, whole_file(text_bytes(""), more)) ? NULL : strerror(errno);
    if (!record_is_current(file) || file.data[file.size - 1] != '\n' ||
        is_due(file.size, file.size + more.size))
        return sum_up(path, file, more);
    return file_append(path, more) ? NULL : strerror(errno);
}

const char *records_append(const char *path, struct bytes more)
{
    if (!folder_make(path_folder(path), false))
        return strerror(errno);
    intptr_t lock = file_lock(text_format("%s.lock", path));
    struct bytes file = text_bytes("");
    const char *problem =
        file_map(path, &file) || errno == ENOENT ? append_to(path, file, more) : strerror(errno);
    file_unmap(file);
    file_unlock(lock);
    return problem;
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
