/* Files and folders. A call that returns false or NULL leaves the cause in errno.
 * file.c has the portable calls; file_posix.c and file_windows.c have the rest. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdio.h>

#include "base/text.h"

enum file_kind {
    FILE_MISSING,
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_OTHER
};

struct file_status {
    enum file_kind kind;
    uint64_t device, inode, size;
    uint64_t modified, changed; /* nanoseconds */
    bool executable;            /* by its mode, where files have one */
};

/* Follows symbolic links. */
struct file_status file_status(const char *path);

/* The present, on the scale of those times. */
uint64_t file_time_now(void);

/* Whether such a time is less than that many seconds ago, or is in the future. */
bool file_time_is_recent(uint64_t time, unsigned seconds);

/* The same for all names of one file. */
struct file_identity {
    uint64_t device, inode;
};
struct file_identity file_identity(const char *path);
bool file_is_same(const char *left, const char *right);
bool file_is_program(const char *path);

/* With every symbolic link resolved; `path` itself if that fails. */
const char *file_real_path(const char *path);

/* The same, but absolute and tidy, and with slashes. */
const char *path_resolved(const char *path);

/* Reads to the end, pipes included. More than `limit` bytes is EFBIG. A NUL follows the data. */
bool file_read(const char *path, size_t limit, struct bytes *content);

/* The same, and closes the stream. */
bool file_read_stream(FILE *stream, size_t limit, struct bytes *content);

/* Maps a regular file for reading, until file_unmap. */
bool file_map(const char *path, struct bytes *content);
void file_unmap(struct bytes content);

/* Gives back the memory of a mapping's pages, which are read in again when they are next used. */
void file_forget(struct bytes content);

bool file_write(const char *path, struct bytes content);
bool file_append(const char *path, struct bytes content);

/* Changes bytes within a file. */
bool file_write_at(const char *path, size_t offset, struct bytes content);

/* Writes aside and renames, so that readers see the old content or the new. */
bool file_publish(const char *path, struct bytes content);
bool file_rename(const char *from, const char *to);

/* Makes a second name for a program: a symbolic link, or on Windows a copy. */
bool file_alias(const char *program, const char *path);

/* Waits for an exclusive lock on a file made for the purpose. Gives -1 where locks do not work,
 * which file_unlock accepts. */
intptr_t file_lock(const char *path);
void file_unlock(intptr_t lock);

/* Makes missing parents too. Private folders are for their owner alone. */
bool folder_make(const char *path, bool private);
bool folder_make_one(const char *path, bool private);

/* True if the caller owns the folder and no other user can change what it holds. */
bool folder_is_private(const char *path);
bool folder_is_writable(const char *path);

/* Sorted names, without "." and "..". */
bool folder_list(const char *path, struct list *names);

/* The same, with only the names that a function chooses. */
bool folder_list_chosen(const char *path, bool (*chooses)(const void *context, const char *name),
                        const void *context, struct list *names);

/* Removes a tree of our own making. Names that start with a dot go last, so a marker outlasts what
 * it marks. */
void folder_remove(const char *path);

/* Where this user's caches go, or NULL. */
const char *folder_for_caches(void);

/* A name in the system's temporary folder that is this user's alone. It may not exist yet. */
const char *folder_for_temporaries(void);

#endif
