/* Whether a path still leads to the folder that it led to at the start. */
#include "runtime/process/module.h"

#include "os/linux.h"

#include <sys/stat.h>

static struct stat first_root, first_folder;
static uint64_t first_mount;
static struct pcc_text folder_path;

/* 0 where the kernel does not say. The numbers are those of struct statx, which old headers lack.
 */
static uint64_t mount_of(const char *path)
{
    enum {
        WORDS = 32,
        MOUNT_WORD = 18,
        MOUNT_WANTED = 0x1000
    };
    uint64_t status[WORDS];
    status[MOUNT_WORD] = 0;
#ifdef SYS_statx
    syscall(SYS_statx, AT_FDCWD, path, 0, MOUNT_WANTED, status);
#else
    (void)path;
#endif
    return status[MOUNT_WORD];
}

/* The nearest folder above the path that exists, which is left in folder_path. */
static void find_folder(const char *path, struct stat *status)
{
    pcc_text_set(&folder_path, path);
    while (folder_path.length > 1) {
        pcc_text_cut(&folder_path, folder_path.length - 1);
        pcc_text_cut(&folder_path, pcc_base_offset(folder_path.bytes));
        if (fstatat(AT_FDCWD, folder_path.bytes, status, 0) == 0)
            return;
    }
    status->st_dev = status->st_ino = 0;
}

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

void pcc_module_mark_folder(const char *path)
{
    fstatat(AT_FDCWD, "/", &first_root, 0);
    find_folder(path, &first_folder);
    first_mount = mount_of(folder_path.bytes);
}

/* A folder that has merely been removed, or made anew, is on the same mount as before. */
bool pcc_module_is_confined(const char *path)
{
    struct stat now;
    find_folder(path, &now);
    if (is_same(&now, &first_folder) || !first_folder.st_ino)
        return false;
    if (now.st_dev != first_folder.st_dev || mount_of(folder_path.bytes) != first_mount)
        return true;
    return fstatat(AT_FDCWD, "/", &now, 0) != 0 || !is_same(&now, &first_root);
}
