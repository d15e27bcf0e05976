/* The side of profcc-data in what binary/kept_programs.h describes. */
#ifndef TOOL_STORE_DOCUMENTATION_TESTS_H
#define TOOL_STORE_DOCUMENTATION_TESTS_H

#include "tool/store/cleaning.h"

/* Has cargo take profcc for rustdoc, if the environment has it take profcc for rustc. */
void documentation_tests_prepare(const char *profiles);

void documentation_tests_clean(struct cleaning *cleaning);

#endif
