/* A lock belongs to an opening of a file. A mapping keeps that opening, and so the lock, alive
 * without a descriptor that the program could notice or close. */
#include "os/linux.h"

#include "format/hash.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#ifndef F_OFD_GETLK /* toolchains that target old systems have headers that predate these */
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#endif

#define OVERLAY_FILE_SYSTEM 0x794c7630U
#define ZERO_DEVICE "/dev/zero"

enum {
    HIGH_DESCRIPTOR = 700, /* out of the way of the numbers that programs expect to get */
    DESCRIPTOR_BITS = 20
};

static intptr_t lock_descriptor(const struct pcc_file *file)
{
    return file->lock_handle < 0 ? file->handle : file->lock_handle;
}

static int lock_call(intptr_t descriptor, int call, short type, uint64_t start, unsigned count)
{
    struct flock lock = {.l_type = type, .l_start = (off_t)start, .l_len = count};
    if (syscall(SYS_fcntl64, descriptor, call, &lock) != 0)
        return errno == EACCES ? EAGAIN : errno;
    return call == F_OFD_GETLK && lock.l_type != F_UNLCK ? EAGAIN : 0;
}

/* Tries it with a lock that nothing else uses. `observer` is another opening of the file. */
static bool mapping_keeps_locks(const char *path, intptr_t observer)
{
    uint64_t unused =
        PCC_LOCK_OFFSET + PCC_LOCK_COUNT + (hash_number(pcc_process_id(), (uintptr_t)&path) >> 8);
    int descriptor = pcc_open_path(path, O_RDWR);
    if (descriptor < 0)
        return false;
    lock_call(descriptor, F_OFD_SETLK, F_WRLCK, unused, 1);
    void *anchor = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    syscall(SYS_close, descriptor);
    bool kept = lock_call(observer, F_OFD_GETLK, F_WRLCK, unused, 1) == EAGAIN;
    if (anchor != MAP_FAILED)
        munmap(anchor, 1);
    return kept;
}

/* ext4, XFS, Btrfs and tmpfs map the very file that was opened. */
static bool is_plain_file_system(uint32_t type)
{
    return type == 0xef53 || type == 0x58465342 || type == 0x9123683e || type == 0x01021994;
}

/* On overlayfs, a container's usual root, a mapping refers to the file underneath. Locks for such a
 * file are taken on /dev/zero, which the same processes see and which can be mapped too, at an
 * offset that stands for the file. */
static void lock_on_zero_device(struct pcc_file *file, enum pcc_access access)
{
    int zero = pcc_open_path(ZERO_DEVICE, access == PCC_READ ? O_RDONLY : O_RDWR);
    if (zero < 0)
        return;
    if (lock_call(zero, F_OFD_GETLK, F_WRLCK, PCC_LOCK_OFFSET, 1) != 0) {
        syscall(SYS_close, zero);
        return;
    }
    file->lock_handle = zero;
    file->lock_base = (hash_number(hash_number(0, file->device), file->inode) >> 18) << 16;
}

int pcc_open(struct pcc_file *file, const char *path, enum pcc_access access)
{
    static struct {
        uint64_t device;
        bool held_by_handle;
    } tried = {.device = UINT64_MAX};
    struct statfs system;
    int error = pcc_adopt(file, pcc_open_path(path, access == PCC_READ ? O_RDONLY : O_RDWR));
    if (error || !file->regular || fstatfs((int)file->handle, &system) != 0 ||
        is_plain_file_system((uint32_t)system.f_type))
        return error;
    if ((uint32_t)system.f_type == OVERLAY_FILE_SYSTEM)
        lock_on_zero_device(file, access);
    if (access == PCC_UPDATE && tried.device != file->device) {
        tried.held_by_handle =
            !mapping_keeps_locks(file->lock_handle < 0 ? path : ZERO_DEVICE, lock_descriptor(file));
        tried.device = file->device;
    }
    file->held_by_handle = tried.held_by_handle;
    return 0;
}

bool pcc_try_lock(struct pcc_file *file, unsigned number)
{
    int error = lock_call(lock_descriptor(file), F_OFD_SETLK, F_WRLCK, file->lock_base + number, 1);
    file->lock_error = error == EAGAIN ? 0 : error;
    return !error;
}

void pcc_unlock(const struct pcc_file *file, unsigned number)
{
    lock_call(lock_descriptor(file), F_OFD_SETLK, F_UNLCK, file->lock_base + number, 1);
}

bool pcc_is_locked(const struct pcc_file *file, unsigned first, unsigned count)
{
    return lock_call(lock_descriptor(file), F_OFD_GETLK, F_WRLCK, file->lock_base + first, count) ==
           EAGAIN;
}

/* A hold that is a descriptor is odd. Its upper bits tell the file from one that the program has
 * since opened under the same number. */
static intptr_t descriptor_hold(long descriptor)
{
    struct stat status;
    if (descriptor < 0 || fstatat((int)descriptor, "", &status, AT_EMPTY_PATH) != 0)
        return 0;
    uintptr_t identity = (uintptr_t)hash_number(hash_number(0, status.st_dev), status.st_ino);
    return (intptr_t)((identity << DESCRIPTOR_BITS | (uintptr_t)descriptor) << 1 | 1);
}

intptr_t pcc_hold(struct pcc_file *file)
{
    void *anchor = MAP_FAILED;
    if (file->lock_handle >= 0 && !file->held_by_handle)
        anchor = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, (int)file->lock_handle, 0);
    intptr_t hold = anchor == MAP_FAILED ? 0 : (intptr_t)anchor;
    bool needs_descriptor = file->held_by_handle || file->lock_handle >= 0;
    for (long least = HIGH_DESCRIPTOR; needs_descriptor && !hold && least > STDERR_FILENO;
         least /= 2)
        hold = descriptor_hold(syscall(SYS_fcntl64, lock_descriptor(file), F_DUPFD_CLOEXEC, least));
    pcc_close(file);
    return hold;
}

void pcc_release(intptr_t hold)
{
    long descriptor = (long)((uintptr_t)hold >> 1 & ((1U << DESCRIPTOR_BITS) - 1));
    if (hold & 1 && descriptor_hold(descriptor) == hold)
        syscall(SYS_close, descriptor);
    else if (hold && !(hold & 1))
        munmap((void *)hold, 1);
}
