/* Calls for programs that profcc instruments. Each acts on the calling module alone (the program,
 * or one shared library). They link only in an instrumented build. */
#ifndef PROFCC_PROFCC_H
#define PROFCC_PROFCC_H

#ifdef __cplusplus
extern "C" {
#endif

/* 1 if counts are going to a file as they happen, 0 if they are only in memory. */
int profcc_is_live(void);

/* The absolute name of that file, or NULL. The text changes when the file does, as after fork. */
const char *profcc_file_name(void);

/* Drops what this process has counted so far. Counts of earlier runs stay. */
void profcc_reset(void);

/* Waits until the counts so far would outlast a power cut. Returns 0, or -1 if it could not. */
int profcc_sync(void);

#ifdef __cplusplus
}
#endif

#endif
