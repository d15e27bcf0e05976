/* The record's rows for gcc's data: amounts to add to what gcov says. A group belongs to a .gcda's
 * path and stamp, and to the origin of its counts, so it fits no other build and no later file. */
#ifndef TOOL_GCOV_DEATHS_H
#define TOOL_GCOV_DEATHS_H

#include "tool/data/format.h"
#include "tool/gcov/asking.h"

/* Gives each pair its amendments, and lists its deaths in the report. Returns how many abrupt runs
 * those explain. */
uint64_t deaths_attach(struct report_data *report, struct pairs pairs);

#endif
