/* Modified condition/decision coverage (MC/DC). A decision's conditions and vectors have its line,
 * column and key. A vector's name is the outcome and then each condition's value: T, F, or - where
 * it was not evaluated. */
#ifndef TOOL_MODEL_DECISIONS_H
#define TOOL_MODEL_DECISIONS_H

#include "tool/model/coverage.h"

/* Covers each condition that is the only difference between two vectors of different outcome. The
 * two may come from different runs, instances or programs. Takes settled items. */
void decisions_judge(struct source *source);

#endif
