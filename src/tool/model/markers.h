/* The comments with which lcov's and gcovr's users exclude lines and branches. */
#ifndef TOOL_MODEL_MARKERS_H
#define TOOL_MODEL_MARKERS_H

#include "tool/model/coverage.h"
#include "tool/source/source_lines.h"

/* Removes what the markers and the options exclude from a settled source, and warns of markers that
 * do not pair up.
 */
void markers_apply(struct source *source, const struct source_lines *text,
                   const struct selection *selection);

#endif
