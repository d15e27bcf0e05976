/* The journal: one process's gcov counters for one module, with all that is needed to add them to
 * .gcda files. docs/formats.md describes it. Numbers are in the writer's byte order, and the layout
 * is the same for 32-bit and 64-bit programs. */
#ifndef FORMAT_JOURNAL_H
#define FORMAT_JOURNAL_H

#include "format/gcda.h"

#define JOURNAL_MAGIC UINT64_C(0x316a6363666f7270)
#define JOURNAL_PREFIX "profcc-"
#define JOURNAL_SUFFIX ".journal"

enum {
    JOURNAL_VERSION = 1,
    JOURNAL_WINDOWS_PATHS = 1,
    SITE_WORDS = sizeof(struct site) / 8
};

/* A journal's locks. Whoever folds a dead one takes the second, and then the first. */
enum {
    LOCK_JOURNAL_WRITER = 0,
    LOCK_JOURNAL_FOLDING = 1
};

enum journal_phase {
    PHASE_UNSTARTED, /* its creator has not locked it yet, and it holds no counts */
    PHASE_RUNNING,
    PHASE_EXITED
};

/* Bits of a unit's state, a byte that changes in one store. */
enum {
    UNIT_STAGED = 1,  /* if its draft is gone, it has been renamed to the .gcda */
    UNIT_COUNTED = 2, /* the .gcda's number of runs includes this one */
    UNIT_FINAL = 4    /* with UNIT_STAGED the draft, and otherwise the .gcda, has every count */
};

/* The units, functions, series, texts and states follow in that order, and later the counters. */
struct journal_header {
    uint64_t magic;
    uint32_t version;
    uint32_t phase;
    uint64_t id;
    uint32_t process;
    uint16_t shared;   /* a forked child that could make no journal counts here too */
    uint16_t baseline; /* two more copies of the counters follow the first */
    uint64_t checksum; /* of the description: from `counters` to the end of the texts */
    uint64_t counters, counter_words; /* their offset in the file, and how many 64-bit words */
    uint32_t flags;
    uint32_t unit_count, function_count, series_count, text_bytes;
    uint32_t folder, module, compiler; /* offsets in the texts; `folder` is the journal's own */
};

/* An object file. Its functions and series follow those of the unit before it. */
struct journal_unit {
    uint32_t version, stamp, checksum;
    uint32_t path, built_path; /* of its .gcda: in this run, and as compiled in */
    uint32_t first_function, function_count;
    uint32_t first_series, series_per_function;
};

struct journal_function {
    uint32_t present; /* 0 for an inline function that the linker took from another unit */
    uint32_t identity[3];
};

/* A function's counters of one kind. Where they combine BY_VALUE, they are `struct site`s. */
struct journal_series {
    uint32_t kind;
    uint32_t first_word, word_count;
};

struct journal {
    struct journal_header *header;
    struct journal_unit *units;
    struct journal_function *functions;
    struct journal_series *series;
    char *texts;
    unsigned char *states;
    uint64_t *live;
    uint64_t *folded, *staged; /* what the .gcda files, and the drafts, have of it; or NULL */
};

/* Of the file, less any baseline. */
static inline size_t journal_bytes(const struct journal_header *header)
{
    return (size_t)(header->counters + 8 * header->counter_words);
}

/* Where the states start, by the header's counts. */
uint64_t pcc_journal_description_end(const struct journal_header *header);

/* Points at the parts of a journal that is known to be whole, less its baseline. */
void pcc_journal_lay_out(struct journal *journal, void *file);
uint64_t pcc_journal_checksum(const struct journal *journal);

/* Trusts nothing. Returns NULL, or what is wrong with the file. */
const char *pcc_journal_read(struct journal *journal, void *file, uint64_t size);

/* The highest count of any arc, which a .gcda sums over its runs. */
uint32_t pcc_journal_peak(const struct journal *journal);

/* Writes, as a .gcda, what `counters` have for a unit beyond journal->folded. */
void pcc_journal_write_unit(struct gcda_writer *writer, const struct journal *journal,
                            uint32_t index, const uint64_t *counters, uint32_t peak);

void pcc_journal_copy_unit(const struct journal *journal, uint32_t index, uint64_t *to,
                           const uint64_t *from);

#endif
