/* Modified condition/decision coverage (MC/DC). */
#ifndef TOOL_MODEL_DECISIONS_H
#define TOOL_MODEL_DECISIONS_H

#include "tool/model/coverage.h"

/* Covers each condition that is the only difference between two vectors of different outcome. The
 * two may come from different runs, instances or programs. Takes a settled source. */
void decisions_judge(struct source *source);

/* Takes the values of two vectors, without their outcomes. Returns the one condition that both have
 * evaluated and that differs, or SIZE_MAX. */
size_t decisions_only_difference(const char *one, const char *other);

#endif
