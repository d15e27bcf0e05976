/* An optimiser moves and merges code before gcc counts it, so a statement can seem missed though
 * the only way to one that ran leads through it. */
#ifndef TOOL_MODEL_CONTRADICTIONS_H
#define TOOL_MODEL_CONTRADICTIONS_H

#include "tool/model/source.h"
#include "tool/source/source_lines.h"

/* Makes the lines of such statements uncertain. Takes a settled source of C or C++. */
void contradictions_doubt(struct source *source, const struct source_lines *text);

#endif
