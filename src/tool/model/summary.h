/* A report's figures, which its tables, pages and thresholds are made from. */
#ifndef TOOL_MODEL_SUMMARY_H
#define TOOL_MODEL_SUMMARY_H

#include "tool/model/coverage.h"

struct tally {
    uint64_t covered, total;
};

struct line_range {
    uint32_t first, last;
    bool is_uncertain;
};

struct line_ranges {
    struct line_range *items;
    size_t count, line_count;
};

struct file_summary {
    const char *path; /* as the outputs give it */
    struct tally tallies[MEASURE_COUNT];
    struct line_ranges missed; /* with the uncertain ones */
    struct line_ranges uncertain;
};

/* In the arena. The files are in the order of the coverage's sources. */
struct summary {
    struct file_summary *files;
    size_t count;
    struct file_summary total;
    unsigned doubt_reasons; /* as in a source */
    bool lists_missed;
    size_t skipped_files; /* of data */
};

struct summary summary_make(const struct coverage *coverage, bool lists_missed,
                            size_t skipped_files);

/* Conditions and regions are shown only if some code was built for them. */
static inline bool summary_shows(const struct summary *summary, enum measure measure)
{
    return measure <= MEASURE_BRANCHES || summary->total.tallies[measure].total;
}

/* The next that is shown, or MEASURE_COUNT. */
static inline enum measure summary_next(const struct summary *summary, enum measure measure)
{
    do
        measure++;
    while (measure < MEASURE_COUNT && !summary_shows(summary, measure));
    return measure;
}

/* With the uncertain lines. */
struct line_ranges summary_missed(const struct source *source);

struct tally tally_of(struct source *const *sources, size_t count, enum measure measure);

#endif
