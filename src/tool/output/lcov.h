/* LCOV tracefiles: what coverage services and genhtml take. */
#ifndef TOOL_OUTPUT_LCOV_H
#define TOOL_OUTPUT_LCOV_H

#include "tool/model/coverage.h"

struct bytes lcov_write(const struct coverage *coverage, int version);

#endif
