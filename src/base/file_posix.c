#include "base/file.h"

#include "base/path.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define CACHES_BELOW_HOME "Library/Caches"
#else
#define CACHES_BELOW_HOME ".cache"
#endif

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

uint64_t file_time_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

struct file_status file_status(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct file_status){.kind = FILE_MISSING};
    enum file_kind kind = S_ISDIR(status.st_mode) ? FILE_FOLDER : FILE_OTHER;
    return (struct file_status){
        .kind = S_ISREG(status.st_mode) ? FILE_REGULAR : kind,
        .device = (uint64_t)status.st_dev,
        .inode = (uint64_t)status.st_ino,
        .size = (uint64_t)status.st_size,
        .modified = nanoseconds(status.st_mtim),
        .changed = nanoseconds(status.st_ctim),
        .executable = status.st_mode & S_IXUSR,
    };
}

bool file_is_program(const char *path)
{
    return access(path, X_OK) == 0 && file_status(path).kind == FILE_REGULAR;
}

const char *file_real_path(const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? text_format("%s", resolved) : path;
}

bool file_map(const char *path, struct bytes *content)
{
    /* Opening a pipe, even briefly, would disturb whoever it is meant for. */
    struct file_status named = file_status(path);
    if (named.kind != FILE_REGULAR) {
        if (named.kind != FILE_MISSING)
            errno = EINVAL;
        return false;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    off_t size = lseek(descriptor, 0, SEEK_END);
    void *view = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, descriptor, 0) : NULL;
    int cause = errno;
    close(descriptor);
    errno = cause;
    if (view == MAP_FAILED)
        return false;
    *content = view ? (struct bytes){view, (size_t)size} : text_bytes("");
    return true;
}

void file_unmap(struct bytes content)
{
    if (content.size)
        munmap((void *)content.data, content.size);
}

void file_forget(struct bytes content)
{
    if (content.size)
        madvise((void *)content.data, content.size, MADV_DONTNEED);
}

bool file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool file_alias(const char *program, const char *path)
{
    return symlink(program, path) == 0;
}

intptr_t file_lock(const char *path)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        flock(descriptor, LOCK_EX);
    return descriptor;
}

void file_unlock(intptr_t lock)
{
    if (lock >= 0)
        close((int)lock);
}

bool folder_make_one(const char *path, bool private)
{
    return mkdir(path, private ? 0700 : 0777) == 0;
}

bool folder_is_private(const char *path)
{
    /* Whoever owns a link can point it elsewhere, so both it and its target must be ours. */
    struct stat name;
    struct stat folder;
    return lstat(path, &name) == 0 && (name.st_uid == geteuid() || name.st_uid == 0) &&
           stat(path, &folder) == 0 && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() &&
           (folder.st_mode & S_IWOTH) == 0 &&
           ((folder.st_mode & S_IWGRP) == 0 || folder.st_gid == geteuid());
}

const char *folder_for_caches(void)
{
    const char *chosen = process_variable("XDG_CACHE_HOME");
    const char *home = process_variable("HOME");
    if (chosen)
        return chosen;
    return home ? path_join(home, CACHES_BELOW_HOME) : NULL;
}

const char *folder_for_temporaries(void)
{
    const char *chosen = process_variable("TMPDIR");
    return text_format("%s/profcc-%lu", chosen ? chosen : "/tmp", (unsigned long)geteuid());
}
