/* A report as JSON, which docs/data.md describes. */
#ifndef TOOL_OUTPUT_JSON_H
#define TOOL_OUTPUT_JSON_H

#include "base/json.h"
#include "tool/model/summary.h"

extern const char *const measure_keys[MEASURE_COUNT];

cJSON *json_report(const struct coverage *coverage, const struct summary *summary,
                   bool lists_functions, bool lists_conditions);

/* The paths and tallies of such a report. */
struct summary json_report_summary(const cJSON *report);

#endif
