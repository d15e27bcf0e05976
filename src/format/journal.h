/* The journal: the gcov counters of one module, in which one process at a time counts, with all
 * that is needed to add them to .gcda files. docs/formats.md describes it. Numbers are in the
 * writer's byte order, and the layout is the same for 32-bit and 64-bit programs. */
#ifndef FORMAT_JOURNAL_H
#define FORMAT_JOURNAL_H

#include "format/calls.h"
#include "format/gcda.h"

#define JOURNAL_MAGIC UINT64_C(0x316a6363666f7270)
#define JOURNAL_PREFIX "profcc-"
#define JOURNAL_SUFFIX ".journal"

enum {
    JOURNAL_VERSION = 3,
    JOURNAL_WINDOWS_PATHS = 1,
    JOURNAL_CALL_SLOTS_SHIFT = 16, /* from version 3, the flags have that number from this bit on */
    SITE_WORDS = sizeof(struct site) / 8
};

/* A journal's locks. Whoever folds a dead one takes the second, and then the first. The third is
 * kept by a child that has inherited the writer's counters. */
enum {
    LOCK_JOURNAL_WRITER = 0,
    LOCK_JOURNAL_FOLDING = 1,
    LOCK_JOURNAL_INHERITED = 2
};

enum journal_phase {
    PHASE_UNSTARTED, /* its creator has not locked it yet, and it holds no counts */
    PHASE_RUNNING,
    PHASE_EXITED
};

/* Bits of a unit's state, a byte that changes in one store. */
enum {
    UNIT_STAGED = 1,  /* if its draft is gone, it has been renamed to the .gcda */
    UNIT_COUNTED = 2, /* the .gcda's number of runs includes the journal's */
    UNIT_FINAL =
        4, /* the draft or the redo record if there is one, or else the .gcda, has all counts */
    UNIT_WRITING = 8 /* the redo record says how much of the .gcda has been written over */
};

/* Bits of a header's `sharing`. */
enum {
    SHARED_WITH_CHILD = 1, /* a forked child that could make no journal counts here too */
    SHARED_IN_RACE = 2     /* from version 3: two may have counted at once, and not atomically */
};

/* The units, functions, series, texts and states follow in that order, and later the counters. */
struct journal_header {
    uint64_t magic;
    uint32_t version;
    uint32_t phase;
    uint64_t id;
    uint32_t process;
    uint16_t sharing;
    uint16_t baseline; /* more copies of the counters follow the ledger */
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

/* From version 2, this follows the counters. Its redo record goes on with two equal spaces, for a
 * .gcda as it is to be and as it was. */
struct journal_ledger {
    uint32_t bytes;                        /* with those spaces */
    uint32_t earlier_runs, earlier_abrupt; /* of the processes that counted here before the last */
    uint32_t had_files; /* the first unit's .gcda existed when the last started */
    uint64_t origin;    /* the `id` of the first of those runs */
    uint64_t progress;  /* the offset in the journal of what is still to be copied */
    uint32_t redo_size;
    uint32_t redo_abrupt_runs; /* for the .gcda's history */
    uint64_t has_drafted; /* a fold that did not end may have left a draft that is not staged */
};

struct journal {
    struct journal_header *header;
    struct journal_unit *units;
    struct journal_function *functions;
    struct journal_series *series;
    char *texts;
    unsigned char *states;
    uint64_t *live;
    struct journal_ledger *ledger; /* NULL in version 1 */
    /* The baseline, or NULL: the counters as the .gcda files have them, as of the last dump or
     * adoption, and as of the last adoption. Version 1 lacks the third. */
    uint64_t *folded, *staged, *inherited;
    /* From version 3, the sets of counters that threads have had for themselves. They follow the
     * baseline's room, to the end of the file. A count is its sum over these and `live`. */
    uint64_t *sets;
    size_t set_count;
};

static inline uint64_t journal_thread_count(const struct journal *journal, size_t word)
{
    uint64_t sum = 0;
    for (size_t set = 0; set < journal->set_count; set++)
        sum += journal->sets[set * (size_t)journal->header->counter_words + word];
    return sum;
}

static inline uint64_t journal_count(const struct journal *journal, size_t word)
{
    return journal->live[word] + journal_thread_count(journal, word);
}

/* The table of left calls is the end of the counters. A call's owner is 1 more than the index of a
 * function, or 0. The key of slot 0 has these bits. The last text gives the module's build id. */
enum {
    CALLS_IN_USE = 1,
    CALLS_HAVE_GAPS = 2
};

static inline size_t journal_call_slots(const struct journal_header *header)
{
    return header->flags >> JOURNAL_CALL_SLOTS_SHIFT;
}

static inline struct call_slot *journal_calls(const struct journal *journal,
                                              const uint64_t *counters)
{
    const struct journal_header *header = journal->header;
    return (struct call_slot *)(counters + header->counter_words) - journal_call_slots(header);
}

static inline struct journal_ledger *journal_ledger(const struct journal_header *header)
{
    return (void *)((char *)header + header->counters + 8 * header->counter_words);
}

static inline size_t journal_redo_room(const struct journal_ledger *ledger)
{
    return (ledger->bytes - sizeof *ledger) / 2;
}

/* From version 2: up to the end of the ledger. */
static inline size_t journal_bytes(const struct journal_header *header)
{
    return (size_t)(header->counters + 8 * header->counter_words + journal_ledger(header)->bytes);
}

static inline uint64_t journal_set_offset(const struct journal_header *header, size_t index)
{
    return journal_bytes(header) + (3 + (uint64_t)index) * 8 * header->counter_words;
}

/* How many whole sets a file of that size has. */
size_t pcc_journal_sets_within(const struct journal_header *header, uint64_t size);

/* Where the states start, by the header's counts. */
uint64_t pcc_journal_description_end(const struct journal_header *header);

/* Points at the parts of a journal that is known to be whole, less its baseline. */
void pcc_journal_lay_out(struct journal *journal, void *file);
void pcc_journal_lay_out_baseline(struct journal *journal, void *baseline);

uint64_t pcc_journal_checksum(const struct journal *journal);

/* Trusts nothing. Returns NULL, or what is wrong with the file. */
const char *pcc_journal_read(struct journal *journal, void *file, uint64_t size);

/* The highest count of any arc, which a .gcda sums over its runs. */
uint32_t pcc_journal_peak(const struct journal *journal);

/* The runs that a unit's .gcda does not count yet, and how many of those are known to have been
 * abrupt. `has_ended` says that the last process is gone. */
uint32_t pcc_journal_runs(const struct journal *journal, uint32_t index);
uint32_t pcc_journal_abrupt_runs(const struct journal *journal, uint32_t index, bool has_ended);

static inline uint64_t journal_origin(const struct journal *journal)
{
    return journal->ledger ? journal->ledger->origin : journal->header->id;
}

/* Whether a unit has been folded at a clean exit, and nothing has been counted in it since. */
bool pcc_journal_is_settled(const struct journal *journal, uint32_t index);

/* How many bytes of the redo record have reached the .gcda. */
static inline uint64_t journal_redo_written(const struct journal *journal)
{
    return *(volatile uint64_t *)&journal->ledger->progress -
           (uint64_t)((char *)(journal->ledger + 1) - (char *)journal->header);
}

/* Writes, as a .gcda, what `counters` have for a unit beyond journal->folded. NULL stands for the
 * present counts. */
void pcc_journal_write_unit(struct gcda_writer *writer, const struct journal *journal,
                            uint32_t index, const uint64_t *counters, uint32_t peak);

/* NULL for `from` stands for the present counts. */
void pcc_journal_copy_unit(const struct journal *journal, uint32_t index, uint64_t *to,
                           const uint64_t *from);

#endif
