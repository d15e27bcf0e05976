/* Where the instructions of x86-64 code end. */
#ifndef BINARY_X86_H
#define BINARY_X86_H

#include "base/text.h"

/* The length of the instruction that `code` starts with; 0 if it is unknown, or is cut short. */
size_t x86_instruction_length(struct bytes code);

#endif
