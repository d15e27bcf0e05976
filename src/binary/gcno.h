/* The functions of a .gcno, with the lines of their blocks, and their counters in its .gcda. It
 * trusts nothing. Results point into the files or the arena. */
#ifndef BINARY_GCNO_H
#define BINARY_GCNO_H

#include "binary/source_list.h"
#include "format/gcda.h"

#define NOTES_DAMAGED "the .gcno is cut short or damaged"
#define NOTES_STALE "it is stale: its .gcno is of another build; 'profcc-data clean' removes it"

struct noted_function {
    uint32_t identity, checksums[2];
    bool is_made_up; /* by the compiler */
    const char *name, *file;
    uint32_t first_line, first_column, last_line, last_column; /* clang gives no columns */
    struct gcov_reader body; /* at its first record, and ending after its last */
    struct gcov_record arcs; /* from notes_find_counters; its tag is 0 if the .gcda has none */
    struct gcov_record conditions; /* the same */
};

struct notes {
    uint32_t version, stamp;
    const char *folder; /* the compiler's, or "" */
    struct noted_function *functions;
    size_t count;
    struct source_list sources;
};

/* Names a version word that is not known, and says what can read such a file. */
const char *gcov_version_problem(uint32_t version);

/* Returns NULL, or what is wrong with the file; there are no functions then. */
const char *notes_read(struct bytes file, struct notes *notes);

/* As in `struct notes`, from the header alone. */
const char *notes_folder(struct bytes file);

/* Takes a .gcda that has passed gcda_check. Returns NULL, or why the two do not fit. */
const char *notes_find_counters(struct notes *notes, struct bytes counts);

/* Of gcc's condition coverage. Each mask has a bit for each condition that has been seen to decide
 * with that value. */
struct noted_decision {
    uint32_t block, condition_count;
    uint64_t if_true, if_false;
};

struct noted_decisions {
    struct noted_decision *items;
    size_t count;
};

struct noted_decisions notes_decisions(const struct noted_function *function);

struct block_line {
    uint32_t block, line;
    const char *file;
    bool
        is_last; /* in its block and file. gcov gives such a line the block's branches and loops. */
};

/* In the order of the blocks, and of the lines within each. */
struct block_lines {
    struct block_line *items;
    size_t count;
};

struct block_lines notes_lines(const struct noted_function *function);

#endif
