#include "tool/data/record.h"

#include "base/arena.h"
#include "base/process.h"
#include "binary/bytes.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "profcc deaths "

enum {
    RECORD_VERSION = 1,
    LISTED_DEATHS = 100, /* of one group; its rows have all of them */
    LISTED_THREADS = 64,
    LISTED_FRAMES = 64
};

#define LARGEST_COUNT 1e15

struct group *record_find(const struct record *record, const char *key)
{
    return map_get(&record->index, text_bytes(key));
}

struct group *record_group(struct record *record, const char *key, const char *path)
{
    void **place = map_place(&record->index, text_bytes(key));
    if (!*place) {
        struct group *group = arena_allocate(1, sizeof *group);
        *group = (struct group){.key = key, .path = path};
        record->groups =
            (struct group **)arena_grow((void *)record->groups, record->count, sizeof(void *));
        record->groups[record->count++] = *place = group;
    }
    return *place;
}

static void add_to(struct record *record, const struct group *group, struct row **rows,
                   size_t *count, struct row row)
{
    void **place =
        map_place(&record->index, text_bytes(text_format("%s\n%s", group->key, row.text)));
    if (!*place) {
        ARENA_PUSH(*rows, *count)->text = row.text;
        *place = (void *)(uintptr_t)*count;
    }
    struct row *sum = &(*rows)[(uintptr_t)*place - 1];
    sum->count = (int64_t)((uint64_t)sum->count + (uint64_t)row.count);
}

/* Rows and deaths share the index, and only a death starts with a brace. */
void record_add_row(struct record *record, struct group *group, const char *text, int64_t count)
{
    if (*text == '{')
        add_to(record, group, &group->deaths, &group->death_count, (struct row){text, count});
    else
        add_to(record, group, &group->rows, &group->row_count, (struct row){text, count});
}

static void add_frames(cJSON *frames, struct stack stack)
{
    size_t listed = 0;
    for (size_t i = 0; i < stack.count && listed < LISTED_FRAMES; i++) {
        for (size_t level = 0; level < stack.sites[i]->count; level++, listed++) {
            const struct position *position = &stack.sites[i]->positions[level];
            cJSON *frame = json_add_item(frames);
            json_add_text(frame, "function", position->function);
            json_add_text(frame, "folder", position->folder);
            json_add_text(frame, "name", position->name);
            json_add_count(frame, "line", position->line);
        }
    }
}

void record_add_death(struct record *record, struct group *group, const struct death *death)
{
    cJSON *object = json_object();
    json_add_text(object, "cause", death->cause);
    cJSON *threads = cJSON_AddArrayToObject(object, "threads");
    for (size_t i = 0, listed = 0; i < death->thread_count && listed < LISTED_THREADS; i++) {
        cJSON *frames = cJSON_CreateArray();
        add_frames(frames, death->threads[i]);
        if (frames->child)
            listed += (size_t)cJSON_AddItemToArray(threads, frames);
    }
    if (threads->child)
        record_add_row(record, group, cJSON_PrintUnformatted(object), 1);
}

void record_close(struct record *record)
{
    map_free(&record->index);
}

bool record_has_magic(struct bytes file)
{
    return bytes_start_with(file, MAGIC);
}

struct bytes record_identity(struct bytes file)
{
    return bytes_slice(file, 0, bytes_find(file, "\n"));
}

static bool parse_group(struct record *record, const cJSON *line, int sign)
{
    const char *key = json_text(line, "key");
    if (!*key || strchr(key, '\n') || json_count_of(line, "explained") > (uint64_t)LARGEST_COUNT)
        return false;
    if (sign < 0 && !record_find(record, key))
        return true;
    struct group *group = record_group(record, key, json_text(line, "path"));
    group->explained += sign > 0 ? json_count_of(line, "explained") : 0;
    for (const cJSON *row = json_first(line, "rows"); row; row = row->next) {
        if (!row->string || !cJSON_IsNumber(row) ||
            !(row->valuedouble > -LARGEST_COUNT && row->valuedouble < LARGEST_COUNT))
            return false;
        record_add_row(record, group, row->string, sign * (int64_t)row->valuedouble);
    }
    return true;
}

/* A last line without its line break is still being written, or its writer was killed. */
const char *record_parse(struct record *record, struct bytes file, int sign)
{
    if (!record_has_magic(file))
        return "this is not a record of deaths";
    if (strtol(bytes_field(record_identity(file), strlen(MAGIC),
                           record_identity(file).size - strlen(MAGIC)),
               NULL, 10) != RECORD_VERSION)
        return "the record is from a later version of profcc";
    for (size_t length = record_identity(file).size; length < file.size;) {
        file = bytes_slice(file, length + 1, file.size - length - 1);
        length = bytes_find(file, "\n");
        if (length < file.size &&
            !parse_group(record, json_parse(bytes_field(file, 0, length)), sign))
            return "the record is damaged";
    }
    return NULL;
}

static void print_rows(cJSON *object, const struct row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].count)
            cJSON_AddNumberToObject(object, rows[i].text, (double)rows[i].count);
}

struct bytes record_print(const struct record *record, bool whole)
{
    struct buffer text = {0};
    if (whole)
        buffer_add_text(&text, text_format(MAGIC "%d %s\n", RECORD_VERSION, process_unique_name()));
    for (size_t i = 0; i < record->count; i++) {
        const struct group *group = record->groups[i];
        cJSON *line = json_object();
        json_add_text(line, "key", group->key);
        json_add_text(line, "path", group->path);
        json_add_count(line, "explained", group->explained);
        cJSON *rows = cJSON_AddObjectToObject(line, "rows");
        print_rows(rows, group->rows, group->row_count);
        print_rows(rows, group->deaths,
                   group->death_count < LISTED_DEATHS ? group->death_count : LISTED_DEATHS);
        buffer_add_text(&text, cJSON_PrintUnformatted(line));
        buffer_add_char(&text, '\n');
    }
    return buffer_bytes(&text);
}

const char **row_fields(const struct row *row, size_t count)
{
    struct list fields = text_split(row->text, '\t');
    if (fields.count < count)
        return NULL;
    fields.items[count - 1] =
        list_join((struct list){fields.items + count - 1, fields.count - count + 1}, "\t");
    return fields.items;
}
