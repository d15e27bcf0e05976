#include "os/replace.h"

#include "format/hash.h"
#include "os/linux.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#define ABRUPT_RUNS_ATTRIBUTE "user.profcc.abrupt.v1"
#define RACE_ATTRIBUTE "user.profcc.raced.v1"
#define ORIGIN_ATTRIBUTE "user.profcc.origin.v1"

int pcc_guard(struct pcc_file *file, const char *path)
{
    for (;;) {
        int error = pcc_adopt(file, pcc_open_path(path, O_RDWR | O_CREAT));
        if (error || !file->regular)
            return error;
        /* The lock that libgcov takes. Unlike ours, a child forked meanwhile does not inherit it.
         */
        struct flock lock = {.l_type = F_WRLCK};
        if (syscall(SYS_fcntl64, file->handle, F_SETLK, &lock) != 0)
            file->lock_error = errno;
        if (file->lock_error == EAGAIN || file->lock_error == EACCES) {
            pcc_close(file);
            return EAGAIN;
        }
        if (pcc_is_at(file, path))
            return 0;
        pcc_close(file);
    }
}

void pcc_unguard(struct pcc_file *file)
{
    pcc_close(file);
}

struct pcc_history pcc_history(const struct pcc_file *file)
{
    struct pcc_history history = {0, false, 0};
    syscall(SYS_fgetxattr, file->handle, ABRUPT_RUNS_ATTRIBUTE, &history.abrupt_runs,
            sizeof history.abrupt_runs);
    syscall(SYS_fgetxattr, file->handle, ORIGIN_ATTRIBUTE, &history.origin, sizeof history.origin);
    history.has_raced = syscall(SYS_fgetxattr, file->handle, RACE_ATTRIBUTE, NULL, 0) >= 0;
    return history;
}

void pcc_set_history(const struct pcc_file *file, struct pcc_history history)
{
    if (history.abrupt_runs)
        syscall(SYS_fsetxattr, file->handle, ABRUPT_RUNS_ATTRIBUTE, &history.abrupt_runs,
                sizeof history.abrupt_runs, 0);
    else
        syscall(SYS_fremovexattr, file->handle, ABRUPT_RUNS_ATTRIBUTE);
    if (history.has_raced)
        syscall(SYS_fsetxattr, file->handle, RACE_ATTRIBUTE, "", 0, 0);
    else
        syscall(SYS_fremovexattr, file->handle, RACE_ATTRIBUTE);
    if (history.origin)
        syscall(SYS_fsetxattr, file->handle, ORIGIN_ATTRIBUTE, &history.origin,
                sizeof history.origin, 0);
}

#ifndef SYS_sendfile64
#define SYS_sendfile64 SYS_sendfile
#endif

/* An emulator hands the kernel a copy of the offset, and may be killed before it has copied that
 * back. Linux stores the offset even after a failure, so one that is read-only tells them apart. */
static bool kernel_stores_offset(const struct pcc_file *file, const struct pcc_file *source)
{
    static const int64_t invalid_offset = -1;
    static bool stores;
    stores =
        stores || (syscall(SYS_sendfile64, file->handle, source->handle, &invalid_offset, 0) < 0 &&
                   errno == EFAULT);
    return stores;
}

void pcc_overwrite(const struct pcc_file *file, const struct pcc_file *source, uint64_t *progress,
                   size_t size)
{
    struct rlimit limit; /* going past it would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur &&
        kernel_stores_offset(file, source))
        syscall(SYS_sendfile64, file->handle, source->handle, progress, size);
}

/* The upper bits count 128ths of a second. */
uint64_t pcc_journal_id(uint64_t hash)
{
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec << 7 | (uint64_t)(now.tv_nsec / 7812500)) << 24 |
           hash_number(hash, (uint64_t)now.tv_nsec) >> 40;
}

static void imitate(int draft, int model)
{
    struct stat is;
    struct stat wanted;
    if (fstatat(draft, "", &is, AT_EMPTY_PATH) != 0 ||
        fstatat(model, "", &wanted, AT_EMPTY_PATH) != 0)
        return;
    if (is.st_uid != wanted.st_uid || is.st_gid != wanted.st_gid)
        (void)!fchown(draft, wanted.st_uid, wanted.st_gid);
    if (is.st_mode != (wanted.st_mode | 0600))
        fchmod(draft, (wanted.st_mode | 0600) & 0777);
}

int pcc_write_draft(const char *path, const void *content, size_t size, struct pcc_history history,
                    const struct pcc_file *model)
{
    struct pcc_file draft = {.lock_handle = -1};
    draft.handle = pcc_open_path(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    if (draft.handle < 0)
        return errno;
    imitate((int)draft.handle, (int)model->handle);
    pcc_set_history(&draft, history);
    int error = pcc_write(&draft, 0, content, size);
    if (!error && model->size && syscall(SYS_fdatasync, draft.handle) != 0 && errno != EINVAL)
        error = errno;
    if (syscall(SYS_close, draft.handle) != 0 && !error && errno != EINTR)
        error = errno;
    return error;
}

int pcc_replace(struct pcc_file *file, const char *draft, const char *path)
{
    (void)file;
    return pcc_rename(draft, path);
}

void pcc_list_folder(const char *folder, const char *prefix, void (*visit)(const char *name))
{
    struct entry {
        uint64_t inode, next;
        uint16_t size;
        char type, name[];
    };
    static uint64_t entries[2048];
    int descriptor = pcc_open_path(folder, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0)
        return;
    for (long size; (size = syscall(SYS_getdents64, descriptor, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct entry *entry = (void *)((char *)entries + at);
            if (pcc_after(entry->name, prefix))
                visit(entry->name);
            at += entry->size;
        }
    }
    syscall(SYS_close, descriptor);
}
