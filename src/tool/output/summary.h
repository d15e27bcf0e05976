/* A report's figures, as the JSON that is printed and that the table is made from. */
#ifndef TOOL_OUTPUT_SUMMARY_H
#define TOOL_OUTPUT_SUMMARY_H

#include "base/json.h"
#include "tool/model/coverage.h"

extern const char *const summary_keys[ITEM_KINDS];

struct tally {
    uint64_t covered, total;
};

struct tally tally_of(struct source *const *sources, size_t count, enum item_kind kind);

cJSON *summary_make(const struct coverage *coverage);

/* These give each file's entry a list: of the ranges of lines that did not run, and of functions.
 */
void summary_add_missed(cJSON *summary, const struct coverage *coverage);
void summary_add_functions(cJSON *summary, const struct coverage *coverage);

/* How many kinds it has. Conditions are there only if some code was built for MC/DC. */
enum item_kind summary_kinds(const cJSON *summary);

/* `owner` is a file's entry. */
struct tally summary_tally(const cJSON *owner, enum item_kind kind);
struct tally summary_total(const cJSON *summary, enum item_kind kind);

uint64_t summary_covered_lines(const cJSON *summary);

#endif
