/* The operating system's part in replacing a file that other processes replace too. */
#ifndef OS_REPLACE_H
#define OS_REPLACE_H

#include "os/os.h"

/* Opens a file, making an empty one if need be, and takes the sole right to replace it.
 * The error is of the kind PCC_BUSY if another process has that. Where files cannot be locked, it
 * succeeds with file->lock_error set. pcc_unguard ends the right and closes the file. */
int pcc_guard(struct pcc_file *file, const char *path);
void pcc_unguard(struct pcc_file *file);

/* What is kept beside a .gcda's content. All are 0 where the file system has no place for them. */
struct pcc_history {
    uint32_t abrupt_runs;
    bool has_raced;  /* threads may have lost some of its counts */
    uint64_t origin; /* the lowest id of the journals that it has the counts of */
};

struct pcc_history pcc_history(const struct pcc_file *file);

void pcc_set_history(const struct pcc_file *file, struct pcc_history history);

/* Copies `size` bytes from the offset *progress of `source` to the start of a guarded file. The
 * kernel itself advances *progress, which may be in a mapped file. So whenever the caller is
 * killed, that tells how much has been written, and each aligned piece of PCC_ATOMIC_BYTES is
 * written whole or not at all. Where the system has no such call, nothing is written. */
enum {
    PCC_ATOMIC_BYTES = 4096
};
void pcc_overwrite(const struct pcc_file *file, const struct pcc_file *source, uint64_t *progress,
                   size_t size);

/* A number for a new journal, which is higher than those of earlier ones where there is a history.
 */
uint64_t pcc_journal_id(uint64_t hash);

/* Writes a file with the owner and mode of `model`. One that exists is emptied, never removed.
 * If `model` has content, the draft is on the disk when this returns, so that a power cut after
 * pcc_replace leaves the one or the other. */
int pcc_write_draft(const char *path, const void *content, size_t size, struct pcc_history history,
                    const struct pcc_file *model);

/* Renames a draft over a guarded file, which can no longer be read. */
int pcc_replace(struct pcc_file *file, const char *draft, const char *path);

/* Calls `visit` with each name in a folder that starts with `prefix`. */
void pcc_list_folder(const char *folder, const char *prefix, void (*visit)(const char *name));

#endif
