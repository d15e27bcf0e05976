/* gcc's .gcda files, and the journals that stand in front of them. */
#ifndef TOOL_GCOV_FORMAT_H
#define TOOL_GCOV_FORMAT_H

#include "tool/data/format.h"

extern const struct data_format gcov_format;

#endif
