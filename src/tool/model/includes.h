/* Finds the project's header that an #include names. */
#ifndef TOOL_MODEL_INCLUDES_H
#define TOOL_MODEL_INCLUDES_H

#include "tool/model/coverage.h"

/* On the heap. Only `coverage` is set at first. */
struct includes {
    const struct coverage *coverage;
    const char *top;     /* the folder that the project's sources are below */
    struct map by_entry; /* the only folder of headers that has a file or a folder of that name */
    struct map by_name;  /* the only known source of that name */
    struct map listed;   /* a set of folders */
};

void includes_open(struct includes *includes);
void includes_close(struct includes *includes);

/* Whether a path is the project's, and not that of a library which is installed elsewhere. */
bool includes_is_own(const struct includes *includes, const char *path);

/* `directive` starts at the word "include". NULL if there is no such file, or if there are several.
 */
const char *includes_find(struct includes *includes, const char *includer, const char *directive);

#endif
