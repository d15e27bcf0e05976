/* LLVM's raw profiles. */
#ifndef TOOL_LLVM_FORMAT_H
#define TOOL_LLVM_FORMAT_H

#include "tool/data/format.h"

extern const struct data_format llvm_format;

#endif
