/* Modified condition/decision coverage (MC/DC). */
#ifndef TOOL_MODEL_DECISIONS_H
#define TOOL_MODEL_DECISIONS_H

#include "tool/model/coverage.h"

/* Covers each condition that is the only difference between two vectors of different outcome. The
 * two may come from different runs, instances or programs. Takes a settled source. */
void decisions_judge(struct source *source);

#endif
