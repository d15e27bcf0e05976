/* Makes a coverage from the data: it reads each format, corrects the counts, and adds them up. */
#ifndef TOOL_COLLECT_COLLECT_H
#define TOOL_COLLECT_COLLECT_H

#include "tool/death/record/record.h"
#include "tool/model/coverage.h"
#include "tool/source/text_cache.h"
#include "tool/store/inventory.h"

#define COUNTS_WENT_DOWN                                                                           \
    "%s has lower counts than the snapshot, so it was removed or reset since; take a new snapshot"

/* The modules that have been decoded for earlier named runs. They are in the arena. */
struct kept_modules {
    struct map by_signature;
    struct decoded *first;
    size_t bytes;
};

/* What a report is made from, and what the formats make of it. */
struct report_data {
    struct inventory *data;
    struct inventory *snapshot; /* has the counts to take away, and may be empty */
    struct record deaths;       /* less those of the snapshot */
    struct coverage coverage;
    struct coverage idle; /* the code that was built, and has no data */
    bool wants_idle;      /* in the figures, so that a failure to read it matters */
    struct text_cache *texts;
    struct kept_modules *kept; /* or NULL */
};

/* Fills in the coverages, which are not finished yet. Files that cannot be used are skipped. */
void collect(struct report_data *report);

/* The steps of `collect` that have a folder of their own. */
void collect_llvm(struct report_data *report);
void collect_llvm_forget(struct kept_modules *kept);
void collect_gcov(struct report_data *report);

#endif
