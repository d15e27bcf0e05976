/* SonarQube's generic coverage XML. */
#ifndef TOOL_OUTPUT_SONAR_H
#define TOOL_OUTPUT_SONAR_H

#include "tool/model/coverage.h"

/* Names are relative to `root`. */
struct bytes sonar_write(const struct coverage *coverage, const char *root);

#endif
