/* The record of deaths, which `run` keeps and `report` corrects counts by. It is a table, so equal
 * deaths take the room of one. docs/formats.md describes the file. */
#ifndef TOOL_DATA_RECORD_H
#define TOOL_DATA_RECORD_H

#include "base/json.h"
#include "base/map.h"
#include "tool/data/death.h"

#define RECORD_NAME "profcc.deaths"

struct row {
    const char *text; /* fields between tabs, which the group's format gives a meaning */
    int64_t count;
};

/* What belongs to one life of one file of counts. */
struct group {
    const char *key, *path;
    uint64_t explained; /* abrupt runs whose every frame has a row, or needs none */
    struct row *rows;
    size_t row_count;
    struct row *deaths; /* each text is an object in JSON, with "cause" and "threads" */
    size_t death_count;
};

/* In the arena. Starts zeroed. */
struct record {
    struct group **groups;
    size_t count;
    struct map index; /* until record_close */
};

/* Each adds to what the record has under the same texts, which it does not copy. */
struct group *record_group(struct record *record, const char *key, const char *path);
void record_add_row(struct record *record, struct group *group, const char *text, int64_t count);

/* Lists the death, with the frames that have lines. */
void record_add_death(struct record *record, struct group *group, const struct death *death);

/* NULL if there is none. */
struct group *record_find(const struct record *record, const char *key);
void record_close(struct record *record);

/* Adds a file's groups, with their rows and deaths times `sign`. Returns NULL, or what is wrong. */
const char *record_parse(struct record *record, struct bytes file, int sign);

/* A file's first line, which tells it from other records and is the same in its copies. */
struct bytes record_identity(struct bytes file);
bool record_has_magic(struct bytes file);

/* The lines of the groups, after a new first line if `whole`. */
struct bytes record_print(const struct record *record, bool whole);

/* A row's fields. The last one, which may have tabs of its own, is the `count`th. NULL if it has
 * fewer. */
const char **row_fields(const struct row *row, size_t count);

#endif
