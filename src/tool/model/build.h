/* A file that a compiler made, with what it tells of the text of its sources. */
#ifndef TOOL_MODEL_BUILD_H
#define TOOL_MODEL_BUILD_H

#include "base/map.h"
#include "binary/source_list.h"

struct build {
    const char *path;
    uint64_t time;      /* UINT64_MAX for what no compiler made, such as a tracefile */
    struct map digests; /* by each source's name */
    bool has_outdated;  /* a source that has been asked for is not what it was */
};

/* `folder` is what relative names start at, or "". */
struct build build_open(const char *path, const char *folder, const struct source_list *sources);
void build_close(struct build *build);

/* What it keeps of a text's md5_prefix. */
uintptr_t build_digest_of(uint64_t md5);

/* 0 if it has none for that source. */
uintptr_t build_digest(const struct build *build, const char *folder, const char *name);

#endif
