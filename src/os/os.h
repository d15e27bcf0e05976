/* All that the runtime asks of the operating system. Paths are UTF-8.
 * A call that returns int gives 0, or the system's error code. */
#ifndef OS_OS_H
#define OS_OS_H

#include "os/text.h"

/* Errors that callers tell apart. */
enum pcc_error_kind {
    PCC_OTHER_ERROR,
    PCC_MISSING,
    PCC_EXISTS,
    PCC_DENIED,
    PCC_BUSY
};

/* Whether a file can be mapped over memory that is in use, and the system's codes for two errors.
 */
#ifdef _WIN32
enum {
    PCC_MAPS_IN_PLACE = 0,
    PCC_NO_MEMORY = 8,
    PCC_NAME_TOO_LONG = 206
};
#else
#include <errno.h>
enum {
    PCC_MAPS_IN_PLACE = 1,
    PCC_NO_MEMORY = ENOMEM,
    PCC_NAME_TOO_LONG = ENAMETOOLONG
};
#endif

enum pcc_error_kind pcc_error_kind(int error);
void pcc_add_error(struct pcc_text *text, int error);

/* Every entry into the runtime sits between these two, which keep errno as the program had it. */
int pcc_enter(void);
void pcc_leave(int saved);

/* To PROFCC_LOG, or to standard error if that is unset. */
void pcc_log(const struct pcc_text *line);

/* NULL if unset, or if the program is set-user-id. The text lasts until the next call. */
const char *pcc_variable(const char *name);

uint32_t pcc_process_id(void);
bool pcc_process_exists(uint32_t id);

/* False in a child whose parent has other process ids than it has. */
bool pcc_parent_is_visible(void);

/* Linux only: the ids of this process's threads. A new thread may get that of one that has ended.
 */
uint32_t pcc_thread_id(void);
bool pcc_thread_exists(uint32_t process, uint32_t thread);

/* Differs between processes, even with equal ids, and stays the same across exec. */
uint64_t pcc_process_identity(void);
void pcc_add_host_name(struct pcc_text *text);
void pcc_sleep(unsigned milliseconds);
void pcc_yield(void);

/* Sleeps while a word has the value, until pcc_wake or for a short time at most. Returns the
 * milliseconds of that time if it has run out, or else 0. */
unsigned pcc_await_wake(uint32_t *word, uint32_t value);
void pcc_wake(uint32_t *word);

/* Keeps the calling thread's signal handlers from running, until the mask is restored. */
struct pcc_signal_mask {
    uint64_t bits[2];
};
void pcc_block_signals(struct pcc_signal_mask *before);
void pcc_restore_signals(const struct pcc_signal_mask *before);

/* The multiple at which files can be mapped. */
size_t pcc_page_size(void);

/* Zeroed memory straight from the system, or NULL. */
void *pcc_allocate(size_t size);
void pcc_free(void *memory, size_t size);

bool pcc_is_absolute(const char *path);

/* Sets `path` to `name`, from the current folder if it is relative. */
int pcc_absolute(struct pcc_text *path, const char *name);

/* If the path is a symbolic link, makes it name what the link leads to. */
void pcc_follow_links(struct pcc_text *path);

/* Makes the folders that a file's path needs. */
void pcc_make_folders(const char *path);
int pcc_remove(const char *path);
int pcc_rename(const char *from, const char *to);

struct pcc_file {
    intptr_t handle;
    intptr_t lock_handle; /* where locks are taken, if not on the file itself; else -1 */
    uint64_t lock_base;
    uint64_t size; /* as of opening, or of the last pcc_is_at */
    uint64_t device, inode;
    bool regular;
    bool held_by_handle; /* a mapping would not keep its locks, so the handle has to stay open */
    int lock_error;      /* set by pcc_try_lock where the file cannot be locked at all */
};

enum pcc_access {
    PCC_READ,
    PCC_UPDATE
};

int pcc_open(struct pcc_file *file, const char *path, enum pcc_access access);
void pcc_close(struct pcc_file *file);

/* Whether the path still leads to this file. Refreshes file->size. */
bool pcc_is_at(struct pcc_file *file, const char *path);

/* Reading fails unless all of it is there. */
bool pcc_read(const struct pcc_file *file, uint64_t offset, void *to, size_t size);

/* Writing allocates the blocks, so that a later store through a mapping cannot fault. */
int pcc_write(const struct pcc_file *file, uint64_t offset, const void *from, size_t size);

/* Makes a file appear with all of its content, or not at all. Fails if there is one already. */
int pcc_create(const char *path, const void *content, size_t size);

/* Numbered locks, which belong to this opening of the file and end with the process. Each is
 * one byte, far past any content, so that it never meets another program's. */
#define PCC_LOCK_OFFSET (UINT64_C(1) << 62)
enum {
    PCC_LOCK_COUNT = 65536
};
bool pcc_try_lock(struct pcc_file *file, unsigned number);
void pcc_unlock(const struct pcc_file *file, unsigned number);

/* Whether another opening of the file holds lock `first`, or any of the `count` from there. */
bool pcc_is_locked(const struct pcc_file *file, unsigned first, unsigned count);

/* Maps for reading and writing: over *address if that is set, else anywhere. */
int pcc_map(const struct pcc_file *file, uint64_t offset, size_t size, char **address);

/* Maps over `to` the part of a file that is mapped at `from`, without opening the file. */
int pcc_mirror(char *from, size_t size, char *to);

/* Linux only: the same, but leaves nothing at `from`. Emulators can do this too. */
int pcc_move(char *from, size_t size, char *to);

/* A second mapping of the part of a file that is mapped at `from`, or NULL. */
char *pcc_map_again(char *from, size_t size);

/* Puts zeroed memory in place of a mapping that was made over an address. */
void pcc_detach(char *address, size_t size);
void pcc_unmap(char *address, size_t size);

/* Writes a mapping to the disk. `hold` is its file's. */
int pcc_flush(char *address, size_t size, intptr_t hold);

/* Gives up a mapped file but keeps its locks, until both pcc_release and the last pcc_unmap. */
intptr_t pcc_hold(struct pcc_file *file);
void pcc_release(intptr_t hold);

#endif
