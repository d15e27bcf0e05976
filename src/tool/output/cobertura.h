/* Cobertura XML, which GitLab, Jenkins, Codecov and diff-cover take. */
#ifndef TOOL_OUTPUT_COBERTURA_H
#define TOOL_OUTPUT_COBERTURA_H

#include "tool/model/coverage.h"

/* Names are relative to `root`. */
struct bytes cobertura_write(const struct coverage *coverage, const char *root);

#endif
