/* The module's instrumented object files, as gcc describes them, and their place in a journal. */
#ifndef RUNTIME_GCOV_UNITS_H
#define RUNTIME_GCOV_UNITS_H

#include "format/journal.h"
#include "os/text.h"

/* Pages that hold nothing but counters. They are the start of a journal's counters. */
struct pcc_pages {
    char *start;
    size_t size;
};

/* Each unit's constructor calls this. The rest is what gcc's descriptions refer to. */
void __gcov_init(void *unit);
void __gcov_exit(void);
void __gcov_merge_add(void);
void __gcov_merge_ior(void);
void __gcov_merge_topn(void);
void __gcov_merge_time_profile(void);

/* Ends registration. False if there are no units. */
bool pcc_units_close(struct pcc_pages pages);

/* A journal that is yet to be started, in memory from pcc_allocate; or NULL. */
struct journal_header *pcc_units_describe(void);

/* The same, but quicker, from a journal of this module's that the process has mapped, if any. */
struct journal_header *pcc_units_describe_again(const struct journal_header *earlier);

/* Whether clang has instrumented any of them. */
bool pcc_units_are_clangs(void);

/* The name of a unit with counters outside the pages, or NULL. Known after pcc_units_describe. */
const char *pcc_units_stray(void);

/* Makes the value profilers count among these counters, laid out as a journal's; NULL for none. */
void pcc_units_bind(uint64_t *counters);

/* Copies into a journal's counters those that live elsewhere: on the pages too, if asked. */
void pcc_units_gather(uint64_t *counters, bool with_pages);

/* The other way round. */
void pcc_units_scatter(uint64_t *counters, bool with_pages);

/* Zeroes the counters that are never mapped onto a journal, and with `all` the others too. */
void pcc_units_clear(bool all);

#endif
