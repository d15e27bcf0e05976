/* What profcc-data needs of the runtime's os.h and replace.h, for systems that the runtime does not
 * run on, such as macOS. The files there come from other machines, or from containers. */
#include "os/replace.h"

#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int result(long returned)
{
    return returned < 0 ? errno : 0;
}

enum pcc_error_kind pcc_error_kind(int error)
{
    if (error == EAGAIN)
        return PCC_BUSY;
    return error == ENOENT ? PCC_MISSING : error == EEXIST ? PCC_EXISTS : PCC_OTHER_ERROR;
}

void pcc_add_error(struct pcc_text *text, int error)
{
    pcc_text_add(text, strerror(error));
}

void pcc_log(const struct pcc_text *line)
{
    fputs(line->bytes, stderr);
}

void pcc_sleep(unsigned milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, (long)(milliseconds % 1000) * 1000000}, NULL);
}

bool pcc_process_exists(uint32_t id)
{
    return kill((pid_t)id, 0) == 0 || errno != ESRCH;
}

void *pcc_allocate(size_t size)
{
    return calloc(1, size);
}

void pcc_free(void *memory, size_t size)
{
    (void)size;
    free(memory);
}

void pcc_follow_links(struct pcc_text *path)
{
    pcc_text_set(path, text_format("%s", file_real_path(path->bytes)));
}

void pcc_make_folders(const char *path)
{
    folder_make(path_folder(path), false);
}

int pcc_remove(const char *path)
{
    return result(unlink(path));
}

static int open_with(struct pcc_file *file, const char *path, int flags)
{
    struct stat status;
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return errno;
    *file = (struct pcc_file){.handle = descriptor,
                              .size = (uint64_t)status.st_size,
                              .device = (uint64_t)status.st_dev,
                              .inode = (uint64_t)status.st_ino,
                              .regular = S_ISREG(status.st_mode)};
    return 0;
}

int pcc_open(struct pcc_file *file, const char *path, enum pcc_access access)
{
    return open_with(file, path, access == PCC_READ ? O_RDONLY : O_RDWR);
}

void pcc_close(struct pcc_file *file)
{
    close((int)file->handle);
}

bool pcc_is_at(struct pcc_file *file, const char *path)
{
    struct file_status status = file_status(path);
    file->size = status.size;
    return status.kind != FILE_MISSING && status.device == file->device &&
           status.inode == file->inode;
}

bool pcc_read(const struct pcc_file *file, uint64_t offset, void *to, size_t size)
{
    return pread((int)file->handle, to, size, (off_t)offset) == (ssize_t)size;
}

int pcc_write(const struct pcc_file *file, uint64_t offset, const void *from, size_t size)
{
    ssize_t written = pwrite((int)file->handle, from, size, (off_t)offset);
    return written == (ssize_t)size ? 0 : written < 0 ? errno : ENOSPC;
}

static int write_with(const char *path, int flags, const void *content, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return errno;
    ssize_t written = write(descriptor, content, size);
    int error = written == (ssize_t)size ? 0 : written < 0 ? errno : ENOSPC;
    if (!error)
        error = result(fsync(descriptor));
    return close(descriptor) != 0 && !error ? errno : error;
}

int pcc_create(const char *path, const void *content, size_t size)
{
    return write_with(path, O_EXCL, content, size);
}

static struct flock numbered_locks(unsigned first, unsigned count)
{
    return (struct flock){
        .l_type = F_WRLCK, .l_start = (off_t)(PCC_LOCK_OFFSET + first), .l_len = count};
}

bool pcc_try_lock(struct pcc_file *file, unsigned number)
{
    struct flock lock = numbered_locks(number, 1);
    int error = result(fcntl((int)file->handle, F_SETLK, &lock));
    file->lock_error = error == EAGAIN || error == EACCES ? 0 : error;
    return !error;
}

bool pcc_is_locked(const struct pcc_file *file, unsigned first, unsigned count)
{
    struct flock lock = numbered_locks(first, count);
    return fcntl((int)file->handle, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

int pcc_map(const struct pcc_file *file, uint64_t offset, size_t size, char **address)
{
    void *view =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)file->handle, (off_t)offset);
    *address = view == MAP_FAILED ? NULL : view;
    return *address ? 0 : errno;
}

void pcc_unmap(char *address, size_t size)
{
    munmap(address, size);
}

int pcc_guard(struct pcc_file *file, const char *path)
{
    for (;; pcc_close(file)) {
        int error = open_with(file, path, O_RDWR | O_CREAT);
        if (error || !file->regular)
            return error;
        file->lock_error =
            result(fcntl((int)file->handle, F_SETLK, &(struct flock){.l_type = F_WRLCK}));
        if (file->lock_error == EAGAIN || file->lock_error == EACCES) {
            pcc_close(file);
            return EAGAIN;
        }
        if (pcc_is_at(file, path))
            return 0;
    }
}

void pcc_unguard(struct pcc_file *file)
{
    pcc_close(file);
}

struct pcc_history pcc_history(const struct pcc_file *file)
{
    (void)file;
    return (struct pcc_history){0, false, 0};
}

void pcc_set_history(const struct pcc_file *file, struct pcc_history history)
{
    (void)file;
    (void)history;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Linux writes there */
void pcc_overwrite(const struct pcc_file *file, const struct pcc_file *source, uint64_t *progress,
                   size_t size)
{
    (void)file, (void)source, (void)progress, (void)size;
}

int pcc_write_draft(const char *path, const void *content, size_t size, struct pcc_history history,
                    const struct pcc_file *model)
{
    (void)history;
    (void)model;
    return write_with(path, O_TRUNC, content, size);
}

int pcc_replace(struct pcc_file *file, const char *draft, const char *path)
{
    (void)file;
    return result(rename(draft, path));
}
