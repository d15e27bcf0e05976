/* Keeps apart the counts of builds that had another text of a source. They count only if no build
 * has the present text, and the source is then marked as changed. */
#ifndef TOOL_MODEL_VERSIONS_H
#define TOOL_MODEL_VERSIONS_H

#include "tool/model/build.h"
#include "tool/model/source.h"

/* The source itself, or the place for the counts of an earlier text. `digest` is the build's. */
struct source *version_for(struct source *source, struct build *build, uintptr_t digest);

/* Whether a file's time says when it was edited. After a checkout it does not. */
struct time_evidence {
    size_t sources;
    bool has_digest, has_current, has_touched;
};
void versions_weigh(struct time_evidence *evidence, const struct source *source);

/* Every source goes through the first before any goes through the second. `twin` is the same file
 * in the other coverage, or NULL. The second returns whether it has dropped some counts. */
void versions_judge_times(struct source *source, const struct time_evidence *evidence);
bool versions_resolve(struct source *source, const struct source *twin);

#endif
