/* Calls that tests often mock, and those at which a thread can be cancelled, go through syscall. */
#include "os/linux.h"

#include "format/hash.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>

/* Toolchains that target old systems have headers that predate these. */
#ifndef O_TMPFILE
#define O_TMPFILE (020000000 | O_DIRECTORY)
#endif
#ifndef SYS_renameat2
#define SYS_renameat2 (-1)
#endif

enum {
    LINK_LIMIT = 40
};

static int result(long returned)
{
    return returned < 0 ? errno : 0;
}

/* Where the program has closed a standard stream, a file of ours must not take its place. */
static int open_above_streams(const char *path, int flags)
{
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, flags, 0666);
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int higher = (int)syscall(SYS_fcntl64, descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int cause = errno == EINVAL ? EMFILE : errno;
    syscall(SYS_close, descriptor);
    errno = cause;
    return higher;
}

int pcc_open_path(const char *path, int flags)
{
    flags |= O_CLOEXEC | O_LARGEFILE | O_NOCTTY | O_NONBLOCK;
    int descriptor = open_above_streams(path, flags);
    struct rlimit limit;
    if (descriptor >= 0 || errno != EMFILE || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return descriptor;
    /* The program has used up its descriptors. Borrow one from beyond its limit. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    descriptor = open_above_streams(path, flags);
    int cause = errno;
    setrlimit(RLIMIT_NOFILE, &limit);
    errno = cause;
    return descriptor;
}

static void close_descriptor(intptr_t descriptor)
{
    if (descriptor >= 0)
        syscall(SYS_close, descriptor);
}

enum pcc_error_kind pcc_error_kind(int error)
{
    if (error == ENOENT)
        return PCC_MISSING;
    if (error == EEXIST)
        return PCC_EXISTS;
    if (error == EAGAIN)
        return PCC_BUSY;
    return error == EACCES || error == EPERM ? PCC_DENIED : PCC_OTHER_ERROR;
}

/* strerror may take locks and memory to translate, which a forked child or a handler must not. */
void pcc_add_error(struct pcc_text *text, int error)
{
    static const struct {
        int error;
        char words[36];
    } causes[] = {
        {EACCES, "Permission denied"},
        {EAGAIN, "Another process keeps it locked"},
        {EDQUOT, "Disk quota exceeded"},
        {EEXIST, "File exists"},
        {EFBIG, "File too large"},
        {EINVAL, "Invalid argument"},
        {EIO, "Input/output error"},
        {EISDIR, "Is a directory"},
        {ELOOP, "Too many levels of symbolic links"},
        {EMFILE, "Too many open files"},
        {ENAMETOOLONG, "File name too long"},
        {ENODEV, "No such device"},
        {ENOENT, "No such file or directory"},
        {ENOLCK, "No locks available"},
        {ENOMEM, "Cannot allocate memory"},
        {ENOSPC, "No space left on device"},
        {ENOSYS, "Function not implemented"},
        {ENOTDIR, "Not a directory"},
        {EOPNOTSUPP, "Operation not supported"},
        {EPERM, "Operation not permitted"},
        {EROFS, "Read-only file system"},
        {ESTALE, "Stale file handle"},
    };
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        if (causes[i].error == error) {
            pcc_text_add(text, causes[i].words);
            return;
        }
    }
    pcc_text_add(text, "errno ");
    pcc_text_add_number(text, (unsigned)error, 10, 1);
}

int pcc_enter(void)
{
    return errno;
}

void pcc_leave(int saved)
{
    errno = saved;
}

/* Writing to a closed pipe, or past the file size limit, would raise a signal in the program. */
static void write_quietly(int descriptor, const struct pcc_text *line)
{
    sigset_t raised;
    sigset_t before;
    sigset_t pending;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &raised, &before);
    sigpending(&pending);
    if (syscall(SYS_write, descriptor, line->bytes, line->length) < 0) {
        int ours = errno == EPIPE ? SIGPIPE : SIGXFSZ;
        if ((errno == EPIPE || errno == EFBIG) && !sigismember(&pending, ours)) {
            sigemptyset(&raised);
            sigaddset(&raised, ours);
            sigtimedwait(&raised, NULL, &(struct timespec){0});
        }
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void pcc_log(const struct pcc_text *line)
{
    const char *path = pcc_variable("PROFCC_LOG");
    if (path && !*path)
        return;
    int descriptor = path ? pcc_open_path(path, O_WRONLY | O_CREAT | O_APPEND) : -1;
    write_quietly(descriptor < 0 ? STDERR_FILENO : descriptor, line);
    close_descriptor(descriptor);
}

const char *pcc_variable(const char *name)
{
    if (!environ || getauxval(AT_SECURE))
        return NULL;
    for (char **entry = environ; *entry; entry++) {
        const char *rest = pcc_after(*entry, name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

uint32_t pcc_process_id(void)
{
    return (uint32_t)syscall(SYS_getpid);
}

bool pcc_process_exists(uint32_t id)
{
    return syscall(SYS_kill, id, 0) == 0 || errno != ESRCH;
}

bool pcc_parent_is_visible(void)
{
    return syscall(SYS_getppid) != 0;
}

uint32_t pcc_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

bool pcc_thread_exists(uint32_t process, uint32_t thread)
{
    return syscall(SYS_tgkill, process, thread, 0) == 0 || errno != ESRCH;
}

uint64_t pcc_process_identity(void)
{
    /* The start time is the 20th field after the command's name, which may hold anything. */
    static char status[512];
    int descriptor = pcc_open_path("/proc/self/stat", O_RDONLY);
    long size = descriptor < 0 ? 0 : syscall(SYS_read, descriptor, status, sizeof status);
    close_descriptor(descriptor);
    long at = size;
    while (at > 0 && status[at - 1] != ')')
        at--;
    uint64_t identity = hash_number(0, pcc_process_id());
    for (int field = 0; at < size && field <= 20; at++) {
        if (status[at] == ' ')
            field++;
        else if (field == 20)
            identity = hash_number(identity, (uint64_t)status[at]);
    }
    return identity;
}

void pcc_add_host_name(struct pcc_text *text)
{
    static struct utsname names;
    syscall(SYS_uname, &names);
    pcc_text_add(text, names.nodename);
}

void pcc_sleep(unsigned milliseconds)
{
#ifdef SYS_nanosleep
    long interval[2] = {milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
    syscall(SYS_nanosleep, interval, NULL);
#else /* the newer 32-bit processors, such as riscv32, have only 64-bit times */
    int64_t interval[2] = {milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
    syscall(SYS_clock_nanosleep_time64, CLOCK_MONOTONIC, 0, interval, NULL);
#endif
}

void pcc_yield(void)
{
    syscall(SYS_sched_yield);
}

static long futex(uint32_t *word, int operation, uint32_t value)
{
#ifdef SYS_futex
    return syscall(SYS_futex, word, operation, value, (long[]){1, 0});
#else
    return syscall(SYS_futex_time64, word, operation, value, (int64_t[]){1, 0});
#endif
}

enum {
    PRIVATE_FUTEX_WAIT = 128,
    PRIVATE_FUTEX_WAKE = 129
};

unsigned pcc_await_wake(uint32_t *word, uint32_t value)
{
    bool is_woken =
        futex(word, PRIVATE_FUTEX_WAIT, value) == 0 || errno == EAGAIN || errno == EINTR;
    return is_woken ? 0 : 1000;
}

void pcc_wake(uint32_t *word)
{
    futex(word, PRIVATE_FUTEX_WAKE, 1);
}

void pcc_block_signals(struct pcc_signal_mask *before)
{
    static const struct pcc_signal_mask all = {{UINT64_MAX, UINT64_MAX}};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, before, _NSIG / 8);
}

void pcc_restore_signals(const struct pcc_signal_mask *before)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, before, NULL, _NSIG / 8);
}

size_t pcc_page_size(void)
{
    return getauxval(AT_PAGESZ);
}

void *pcc_allocate(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void pcc_free(void *memory, size_t size)
{
    if (memory)
        munmap(memory, size);
}

bool pcc_is_absolute(const char *path)
{
    return *path == '/';
}

int pcc_absolute(struct pcc_text *path, const char *name)
{
    pcc_text_cut(path, 0);
    if (*name != '/') {
        if (syscall(SYS_getcwd, path->bytes, sizeof path->bytes) < 0)
            return errno;
        if (path->bytes[0] != '/')
            return ENOENT; /* the folder is outside the process's root */
        path->length = pcc_length(path->bytes);
        if (path->length > 1)
            pcc_text_add_char(path, '/');
        while (pcc_after(name, "./"))
            name += 2;
    }
    pcc_text_add(path, name);
    return path->overflow ? ENAMETOOLONG : 0;
}

void pcc_follow_links(struct pcc_text *path)
{
    static char target[PCC_TEXT_BYTES];
    for (int links = 0; links < LINK_LIMIT; links++) {
        ssize_t length = readlinkat(AT_FDCWD, path->bytes, target, sizeof target - 1);
        if (length <= 0)
            return;
        target[length] = '\0';
        /* A link in /proc to a pipe or a deleted file works only as a link. */
        struct stat status;
        if ((pcc_after(path->bytes, "/proc/") || pcc_after(path->bytes, "/dev/fd/")) &&
            (*target != '/' || fstatat(AT_FDCWD, target, &status, 0) != 0))
            return;
        pcc_text_cut(path, *target == '/' ? 0 : pcc_base_offset(path->bytes));
        pcc_text_add(path, target);
    }
}

void pcc_make_folders(const char *path)
{
    static struct pcc_text folder;
    pcc_text_cut(&folder, 0);
    for (; *path; pcc_text_add_char(&folder, *path++)) {
        struct stat status;
        if (*path == '/' && folder.length && mkdirat(AT_FDCWD, folder.bytes, 0777) == 0 &&
            fstatat(AT_FDCWD, folder.bytes, &status, 0) == 0 && (~status.st_mode & S_IRWXU))
            fchmodat(AT_FDCWD, folder.bytes, status.st_mode | S_IRWXU, 0); /* despite the umask */
    }
}

int pcc_remove(const char *path)
{
    return result(unlinkat(AT_FDCWD, path, 0));
}

int pcc_rename(const char *from, const char *to)
{
    return result(renameat(AT_FDCWD, from, AT_FDCWD, to));
}

int pcc_adopt(struct pcc_file *file, int descriptor)
{
    file->lock_handle = -1;
    file->lock_base = PCC_LOCK_OFFSET;
    file->lock_error = 0;
    file->held_by_handle = false;
    file->handle = descriptor;
    struct stat status;
    if (file->handle < 0 || fstatat((int)file->handle, "", &status, AT_EMPTY_PATH) != 0) {
        int cause = errno;
        pcc_close(file);
        return cause;
    }
    file->size = (uint64_t)status.st_size;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->regular = S_ISREG(status.st_mode);
    return 0;
}

void pcc_close(struct pcc_file *file)
{
    close_descriptor(file->handle);
    close_descriptor(file->lock_handle);
    file->handle = file->lock_handle = -1;
}

bool pcc_is_at(struct pcc_file *file, const char *path)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, 0) != 0 || status.st_dev != file->device ||
        status.st_ino != file->inode)
        return false;
    file->size = (uint64_t)status.st_size;
    return true;
}

/* preadv and pwritev take the offset in two halves on every architecture. */
static int transfer(long call, intptr_t descriptor, uint64_t offset, char *bytes, size_t size)
{
    while (size) {
        struct iovec piece;
        piece.iov_base = bytes;
        piece.iov_len = size;
        long done = syscall(call, descriptor, &piece, 1, (long)offset, (long)(offset >> 32));
        if (done == 0 || (done < 0 && errno != EINTR))
            return done == 0 ? EIO : errno;
        size_t step = done < 0 ? 0 : (size_t)done;
        bytes += step;
        offset += step;
        size -= step;
    }
    return 0;
}

bool pcc_read(const struct pcc_file *file, uint64_t offset, void *to, size_t size)
{
    return transfer(SYS_preadv, file->handle, offset, to, size) == 0;
}

int pcc_write(const struct pcc_file *file, uint64_t offset, const void *from, size_t size)
{
    struct rlimit limit; /* going past it would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return EFBIG;
    return transfer(SYS_pwritev, file->handle, offset, (char *)from, size);
}

static int fill_draft(int descriptor, const void *content, size_t size)
{
    struct stat status;
    if (fstatat(descriptor, "", &status, AT_EMPTY_PATH) == 0 && (~status.st_mode & 0600))
        fchmod(descriptor, status.st_mode | 0600); /* despite the umask */
    return pcc_write(&(struct pcc_file){.handle = descriptor}, 0, content, size);
}

/* For file systems that have no nameless files, and for want of /proc. */
static int create_by_name(struct pcc_text *draft, const char *path, const void *content,
                          size_t size)
{
    pcc_text_add(draft, ".profcc-");
    size_t stem = draft->length;
    int descriptor = -1;
    for (uint64_t number = pcc_process_id(); descriptor < 0; number = hash_number(number, 1)) {
        pcc_text_cut(draft, stem);
        pcc_text_add_number(draft, number, 16, 1);
        pcc_text_add(draft, ".tmp");
        descriptor = pcc_open_path(draft->bytes, O_RDWR | O_CREAT | O_EXCL);
        if (descriptor < 0 && (errno != EEXIST || draft->overflow))
            return errno;
    }
    int error = fill_draft(descriptor, content, size);
    close_descriptor(descriptor);
    if (!error && syscall(SYS_renameat2, AT_FDCWD, draft->bytes, AT_FDCWD, path, 1) == 0)
        return 0; /* the 1 forbids replacing, which NFS does not offer */
    if (!error)
        error = result(linkat(AT_FDCWD, draft->bytes, AT_FDCWD, path, 0));
    pcc_remove(draft->bytes);
    return error;
}

int pcc_create(const char *path, const void *content, size_t size)
{
    static struct pcc_text folder;
    static struct pcc_text handle;
    pcc_text_set(&folder, path);
    pcc_text_cut(&folder, pcc_base_offset(path));
    int descriptor = pcc_open_path(folder.length ? folder.bytes : ".", O_RDWR | O_TMPFILE);
    if (descriptor < 0)
        return create_by_name(&folder, path, content, size);
    int error = fill_draft(descriptor, content, size);
    pcc_text_set(&handle, "/proc/thread-self/fd/");
    pcc_text_add_number(&handle, (uint64_t)descriptor, 10, 1);
    int unlinked =
        error ? 0 : result(linkat(AT_FDCWD, handle.bytes, AT_FDCWD, path, AT_SYMLINK_FOLLOW));
    close_descriptor(descriptor);
    if (unlinked && unlinked != EEXIST)
        return create_by_name(&folder, path, content, size);
    return error ? error : unlinked;
}

int pcc_map(const struct pcc_file *file, uint64_t offset, size_t size, char **address)
{
    void *view = mmap(*address, size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | (*address ? MAP_FIXED : 0), (int)file->handle, (off_t)offset);
    if (view == MAP_FAILED)
        return errno;
    *address = view;
    return 0;
}

static bool can_map_again;

char *pcc_map_again(char *from, size_t size)
{
    void *copy = mremap(from, 0, size, MREMAP_MAYMOVE);
    can_map_again |= copy != MAP_FAILED;
    return copy == MAP_FAILED ? NULL : copy;
}

int pcc_mirror(char *from, size_t size, char *to)
{
    /* A failure with a fixed address could leave a hole there, so the first call tries without. */
    char *copy = can_map_again ? NULL : pcc_map_again(from, size);
    if (!can_map_again)
        return errno;
    return mremap(copy ? copy : from, copy ? size : 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) ==
                   MAP_FAILED
               ? errno
               : 0;
}

int pcc_move(char *from, size_t size, char *to)
{
    return mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == MAP_FAILED ? errno : 0;
}

void pcc_detach(char *address, size_t size)
{
    (void)!mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0);
}

void pcc_unmap(char *address, size_t size)
{
    munmap(address, size);
}

int pcc_flush(char *address, size_t size, intptr_t hold)
{
    (void)hold;
    return result(syscall(SYS_msync, address, size, MS_SYNC));
}
