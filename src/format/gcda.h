/* Counts (.gcda) and flow graphs (.gcno), as the compilers of versions.h write them. Both are rows
 * of 32-bit words in the writer's byte order. This code is part of the runtime, so it uses no
 * library. */
#ifndef FORMAT_GCDA_H
#define FORMAT_GCDA_H

#include "format/versions.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GCDA_MAGIC 0x67636461U
#define GCNO_MAGIC 0x67636e6fU
#define TAG_FUNCTION 0x01000000U
#define TAG_BLOCKS 0x01410000U
#define TAG_ARCS 0x01430000U
#define TAG_LINES 0x01450000U
#define TAG_CONDITIONS 0x01470000U
#define TAG_FIRST_COUNTERS 0x01a10000U
#define TAG_SUMMARY 0xa1000000U
#define TAG_OLD_SUMMARY 0xa3000000U
#define TAG_LEFT_CALLS 0x70630000U /* see gcda_calls.h */

/* clang poses as gcc 11.1, or as gcc 4.8, but its files differ from theirs: the summary comes last,
 * and zeros are written out. So in memory and in journals, its version word ends in another letter.
 */
#define CLANG_VERSION_NEW 0x4231314cU /* "B11L" */
#define CLANG_VERSION_OLD 0x3430384cU /* "408L" */

/* In a .gcno's path, profcc has gcc put this after a folder of system headers. */
#define GCNO_SYSTEM_MARK "/././"

enum {
    GCOV_KINDS = 10,
    GCOV_LARGEST_FILE = 1 << 30,
    KIND_ARCS = 0,
    KIND_CONDITIONS = 8,
    SITE_VALUES = 32 /* the most that one site keeps */
};

/* How the counters of two runs combine. */
enum combining {
    BY_SUM,
    BY_VALUE, /* each site is a list of values with their counts */
    BY_BITS,
    BY_EARLIEST
};

static inline enum combining gcov_combining(unsigned kind)
{
    static const unsigned char ways[GCOV_KINDS] = {
        [3] = BY_VALUE,    [4] = BY_VALUE, [6] = BY_BITS,
        [7] = BY_EARLIEST, [8] = BY_BITS,  [9] = BY_BITS};
    return (enum combining)ways[kind];
}

static inline uint32_t gcov_counters_tag(unsigned kind)
{
    return TAG_FIRST_COUNTERS + (kind << 17);
}

static inline bool gcov_is_clang(uint32_t version)
{
    return version == CLANG_VERSION_NEW || version == CLANG_VERSION_OLD;
}

static inline uint32_t gcov_as_clang(uint32_t version)
{
    return (version & ~0xffU) | 'L';
}

/* The version word of gcc 12.2 is "B22*". */
static inline int gcov_major(uint32_t version)
{
    return gcov_is_clang(version)
               ? 11
               : 10 * ((int)(version >> 24) - 'A') + (int)(version >> 16 & 0xff) - '0';
}

static inline bool gcov_is_known(uint32_t version)
{
    return gcov_major(version) >= GCC_OLDEST && gcov_major(version) <= GCC_NEWEST;
}

static inline uint32_t gcov_word(const unsigned char *at)
{
    uint32_t word;
    __builtin_memcpy(&word, at, sizeof word);
    return word;
}

static inline void gcov_set_word(unsigned char *at, uint32_t word)
{
    __builtin_memcpy(at, &word, sizeof word);
}

struct gcov_header {
    uint32_t version, stamp;
    uint32_t checksum;      /* of the unit's functions; 0 before gcc 12 */
    uint32_t runs, sum_max; /* .gcda only */
};

/* From gcc 12 on, libgcov adds up builds that differ only in their stamp. */
static inline bool gcda_may_add(const struct gcov_header *one, const struct gcov_header *other)
{
    return one->checksum == other->checksum &&
           (one->stamp == other->stamp || gcov_major(one->version) >= 12);
}

struct gcov_reader {
    const unsigned char *at, *end;
    struct gcov_header header;
    const unsigned char *runs; /* where a .gcda has that number */
    bool damaged;
    bool is_turned; /* a .gcno of the other byte order */
};

static inline uint32_t gcov_reader_word(const struct gcov_reader *reader, const unsigned char *at)
{
    return reader->is_turned ? __builtin_bswap32(gcov_word(at)) : gcov_word(at);
}

struct gcov_record {
    uint32_t tag;
    size_t size;               /* in bytes */
    const unsigned char *data; /* NULL for counters that are all zero */
};

/* False unless the file starts with `magic` and a whole header of a known version. */
bool pcc_gcov_open(struct gcov_reader *reader, uint32_t magic, const void *file, size_t size);

/* False at the end, and at a record that does not fit, which sets `damaged`. */
bool pcc_gcov_next(struct gcov_reader *reader, struct gcov_record *record);

static inline uint64_t gcov_counter(const struct gcov_record *record, size_t index)
{
    const unsigned char *at = record->data;
    return at ? gcov_word(at + 8 * index) | (uint64_t)gcov_word(at + 8 * index + 4) << 32 : 0;
}

/* `size` goes on counting past `capacity`, so one pass both writes and measures. */
struct gcda_writer {
    unsigned char *data;
    size_t capacity, size;
    uint32_t version, runs;
    size_t record; /* where the open record's content starts */
    uint64_t bits; /* of all its counters together */
};

void pcc_gcda_begin(struct gcda_writer *writer, const struct gcov_header *header);
void pcc_gcda_end(struct gcda_writer *writer);
void pcc_gcda_open_record(struct gcda_writer *writer, uint32_t tag);
void pcc_gcda_add_word(struct gcda_writer *writer, uint32_t word);
void pcc_gcda_add_counter(struct gcda_writer *writer, uint64_t counter);

/* With `may_shrink`, gcc's counters that are all zero are written as a negative length. */
void pcc_gcda_close_record(struct gcda_writer *writer, bool may_shrink);

/* A site's values in the order they were first seen. The same in memory and in a journal. */
struct site {
    int64_t total; /* negated in a .gcda once merging has dropped a value */
    int64_t used;
    struct {
        int64_t value, count;
    } slots[SITE_VALUES];
};

/* Counts a value, but not in the total. Returns true if the site had no room for it. */
static inline bool site_add(struct site *site, int64_t value, uint64_t count)
{
    size_t used = (uint64_t)site->used < SITE_VALUES ? (size_t)site->used : SITE_VALUES;
    size_t rarest = 0;
    for (size_t i = 0; i < used; i++) {
        if (site->slots[i].value == value) {
            site->slots[i].count = (int64_t)((uint64_t)site->slots[i].count + count);
            return false;
        }
        if (site->slots[i].count < site->slots[rarest].count)
            rarest = i;
    }
    bool full = used == SITE_VALUES;
    size_t slot = full ? rarest : used;
    if (full)
        site->slots[slot].count = (int64_t)((uint64_t)site->slots[slot].count - 1);
    if (!full || site->slots[slot].count < (int64_t)count) {
        site->slots[slot].value = value;
        site->slots[slot].count = (int64_t)count;
    }
    site->used = (int64_t)(used + !full);
    return full;
}

void pcc_gcda_add_site(struct gcda_writer *writer, const struct site *site);

/* The first part of pcc_gcda_merge, which leaves the readers after their functions. */
bool pcc_gcda_merge_functions(struct gcda_writer *writer, struct gcov_reader *newer,
                              struct gcov_reader *older);

/* Whether two files of one size differ only in counts that add up. Then any mixture of their pages
 * is a valid file too. */
bool pcc_gcda_is_laid_out_alike(const unsigned char *one, const unsigned char *other, size_t size);

/* For two such files, of which the first `written` bytes of `newer` have been written over `older`:
 * turns `newer` into the counts that the mixture lacks. */
void pcc_gcda_keep_unwritten(unsigned char *newer, const unsigned char *older, size_t size,
                             size_t written);

#endif
