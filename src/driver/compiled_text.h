/* Tells which text of a source a compile has read, once the compile has ended. */
#ifndef DRIVER_COMPILED_TEXT_H
#define DRIVER_COMPILED_TEXT_H

#include "base/map.h"
#include "base/text.h"

struct compile_start {
    uint64_t time;       /* by file_time_now */
    struct list sources; /* those that were known beforehand */
    uint64_t *modified;  /* for each of them */
    struct map by_file;  /* those times, by each source's identity after the compile */
};

struct compile_start compile_start_take(struct list sources);

/* Call these around the digests, after the compile, since an editor may save by making a new file.
 */
void compile_start_index(struct compile_start *start);
void compile_start_free(struct compile_start *start);

/* Gives DIGEST_OF_NO_TEXT if the source was saved meanwhile, since the compiler may have read
 * either text. False if it cannot be read. */
bool compiled_text_digest(const struct compile_start *start, const char *path, uint64_t *digest);

#endif
