/* clang counts what follows a try statement by a counter that it raises only if something in the
 * block can throw. Where nothing can, the count follows from the others. */
#ifndef TOOL_DEATH_CORRECT_TRY_BLOCKS_H
#define TOOL_DEATH_CORRECT_TRY_BLOCKS_H

#include "tool/death/correct/located_calls.h"

struct try_context {
    struct source *source;
    struct text_cache *texts;
    struct located_calls unfinished;
    const char *binary;

    /* Whether a handler has been compiled: code_presence_in_file, or NULL. */
    enum code_presence (*presence)(const char *binary, const char *name, uint32_t line,
                                   uint64_t start, uint64_t end);
    bool knows_all_calls; /* that were left */
};

/* Counts a counted map anew, if any such counter has to be filled in. */
void try_blocks_mend(const struct try_context *context, struct function_map *map,
                     const uint64_t *counters);

#endif
