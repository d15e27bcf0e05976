/* The fuzz targets for what a report reads beside the counts. */
#ifndef TESTS_FUZZ_REPORT_INPUTS_H
#define TESTS_FUZZ_REPORT_INPUTS_H

#include "base/text.h"

bool run_record(struct bytes input);
bool run_graph(struct bytes input);
bool run_lexer(struct bytes input);
bool run_diff(struct bytes input);
bool run_tracefile(struct bytes input);
bool run_config(struct bytes input);

#endif
