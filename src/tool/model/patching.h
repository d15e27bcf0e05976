/* Makes both versions of a file from the one on disk and a diff. */
#ifndef TOOL_MODEL_PATCHING_H
#define TOOL_MODEL_PATCHING_H

#include "tool/model/diff.h"

/* `versions` gets the old text and the new, in the arena. False if the file is neither. */
bool patching_versions(struct bytes file, const struct changed_file *change,
                       struct bytes versions[2]);

#endif
