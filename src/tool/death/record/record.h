/* The record of deaths, which `run` keeps and `report` corrects counts by. It holds facts, as
 * tables, so that equal deaths take the room of one. */
#ifndef TOOL_DEATH_RECORD_RECORD_H
#define TOOL_DEATH_RECORD_RECORD_H

#include "base/map.h"
#include "tool/death/record/death.h"

/* One of the functions of a .gcno. All zero for LLVM's counts. */
struct function_id {
    uint32_t identity, checksum;
};

/* Calls that were left unfinished at one place, less those that a fork made return twice. */
struct unfinished_call {
    int64_t count;
    const char *folder, *name; /* of the source */
    uint32_t line, column;     /* 0 if the line table has none */
    const char *symbol;        /* of the function, where there is no line; else "" */
    bool is_running;           /* the thread was here itself, and not in a call from here */
    struct function_id function;
    uint32_t block_line; /* for gcov: 1 more than the index of its place in notes_lines */
};

/* Such a count without its sign. */
static inline uint64_t magnitude(int64_t count)
{
    return count < 0 ? 0 - (uint64_t)count : (uint64_t)count;
}

/* How far a counter was moved at a death, so that gcov would derive no negative count. */
struct counter_repair {
    int64_t amount;
    struct function_id function;
    uint32_t counter;
};

/* Version 1 kept, for gcc, only what had to be added to a count. */
struct adjustment {
    int64_t amount;
    const char *function; /* for its number of calls; else "" */
    const char *file;
    uint32_t line, branch, branch_count; /* the last is 0 for the line's own count */
};

/* Innermost first, without columns. */
struct listed_thread {
    struct position *frames;
    size_t count;
};

struct listed_death {
    int64_t count;
    const char *cause;
    struct listed_thread *threads;
    size_t thread_count;
};

enum counts_format {
    COUNTS_LLVM,
    COUNTS_GCOV,
    COUNTS_FORMATS
};

/* One life of one file of counts, so that a group fits no other build and no later file. */
struct counts_id {
    enum counts_format format;
    uint64_t build;   /* a module's signature, or a unit's stamp */
    uint64_t origin;  /* the process that made a segment, or a .gcda's first run */
    const char *path; /* as it was at the death. Only a .gcda is known by it. */
};

struct group {
    struct counts_id id;
    uint64_t observed; /* abrupt runs of which every stack was seen whole */
    struct unfinished_call *calls;
    struct counter_repair *repairs;
    struct adjustment *adjustments;
    struct listed_death *deaths;
    size_t call_count, repair_count, adjustment_count, death_count;
};

/* In the arena. Starts zeroed. */
struct record {
    struct group **groups;
    size_t count;
    struct map index; /* until record_close */
};

struct group *record_group(struct record *record, struct counts_id id);

/* NULL if there is none. */
struct group *record_find(const struct record *record, struct counts_id id);

/* Each adds to the group's equal row, if it has one. Texts are not copied. */
void record_add_call(struct record *record, struct group *group, struct unfinished_call call);
void record_add_repair(struct record *record, struct group *group, struct counter_repair repair);
void record_add_adjustment(struct record *record, struct group *group,
                           struct adjustment adjustment);
void record_add_death(struct record *record, struct group *group, struct listed_death death);

/* Adds all rows of `more`, times `sign`. Its runs are never taken away. */
void record_add_rows(struct record *record, struct group *group, const struct group *more,
                     int sign);

void record_close(struct record *record);

#endif
