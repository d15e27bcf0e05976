/* Each test file gives one case; main.c runs them all. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "base/text.h"

#include <check.h>

TCase *binary_tests(void);
TCase *calls_tests(void);
TCase *classify_tests(void);
TCase *command_tests(void);
TCase *flows_tests(void);
TCase *journal_tests(void);
TCase *lexer_tests(void);
TCase *model_tests(void);
TCase *output_tests(void);
TCase *plan_tests(void);
TCase *readers_tests(void);
TCase *record_tests(void);
TCase *regions_tests(void);
TCase *rustc_tests(void);
TCase *structure_tests(void);
TCase *table_tests(void);
TCase *text_tests(void);
TCase *tracefile_tests(void);

/* From a fixed seed, so that a failure repeats. */
size_t random_below(size_t limit);
const char *random_text(const char *alphabet, size_t longest);

/* A copy with a few bytes changed and perhaps cut short, which the caller frees. */
struct bytes mutate(struct bytes original);

/* Fails the test, with what the command said, unless it succeeds. */
void run_or_abort(struct list command);

/* Makes a new, empty folder the current one, until leave_scratch_folder removes it. */
void enter_scratch_folder(void);
void leave_scratch_folder(void);

#endif
