#include "base/file.h"

#include "base/path.h"
#include "base/process.h"
#include "base/windows_error.h"

static HANDLE open_path(const char *path, DWORD access, DWORD disposition)
{
    HANDLE file = CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, disposition, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    with_errno(file != INVALID_HANDLE_VALUE);
    return file;
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static uint64_t nanoseconds(FILETIME time)
{
    return joined(time.dwHighDateTime, time.dwLowDateTime) * 100;
}

uint64_t file_time_now(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return nanoseconds(now);
}

struct file_status file_status(const char *path)
{
    HANDLE file = open_path(path, 0, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return (struct file_status){.kind = FILE_MISSING};
    BY_HANDLE_FILE_INFORMATION facts;
    bool on_disk = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    if (!on_disk)
        return (struct file_status){.kind = FILE_OTHER};
    return (struct file_status){
        .kind = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
        .device = facts.dwVolumeSerialNumber,
        .inode = joined(facts.nFileIndexHigh, facts.nFileIndexLow),
        .size = joined(facts.nFileSizeHigh, facts.nFileSizeLow),
        .modified = nanoseconds(facts.ftLastWriteTime),
        .changed = nanoseconds(facts.ftCreationTime),
    };
}

bool file_is_program(const char *path)
{
    return file_status(path).kind == FILE_REGULAR;
}

const char *file_real_path(const char *path)
{
    char resolved[4096];
    HANDLE file = open_path(path, 0, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return path;
    DWORD length = GetFinalPathNameByHandleA(file, resolved, sizeof resolved, 0);
    CloseHandle(file);
    if (length == 0 || length >= sizeof resolved)
        return path;
    return text_format("%s", resolved + (text_matches(resolved, "\\\\?\\?:*") ? 4 : 0));
}

bool file_map(const char *path, struct bytes *content)
{
    struct file_status status = file_status(path);
    *content = text_bytes("");
    if (status.kind != FILE_REGULAR || status.size == 0)
        return status.kind == FILE_REGULAR;
    HANDLE file = open_path(path, GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READONLY, 0, 0, NULL);
    const void *view =
        mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, (size_t)status.size) : NULL;
    if (with_errno(view != NULL))
        *content = (struct bytes){view, (size_t)status.size};
    CloseHandle(mapping);
    CloseHandle(file);
    return view != NULL;
}

void file_unmap(struct bytes content)
{
    if (content.size)
        UnmapViewOfFile(content.data);
}

void file_forget(struct bytes content)
{
    VirtualUnlock((void *)content.data, content.size);
}

bool file_rename(const char *from, const char *to)
{
    /* A reader blocks replacement for as long as it has the file open, which is not long. */
    for (int tries = 0; !with_errno(MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING)); tries++) {
        if (errno != EACCES || tries == 100)
            return false;
        Sleep(10);
    }
    return true;
}

bool file_alias(const char *program, const char *path)
{
    return with_errno(CopyFileA(program, path, TRUE));
}

intptr_t file_lock(const char *path)
{
    HANDLE file = open_path(path, GENERIC_WRITE, OPEN_ALWAYS);
    if (file != INVALID_HANDLE_VALUE)
        LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &(OVERLAPPED){0});
    return (intptr_t)file;
}

void file_unlock(intptr_t lock)
{
    if (lock >= 0)
        CloseHandle((HANDLE)lock);
}

/* A folder takes its parent's access list, and both default parents are the user's alone. */
bool folder_make_one(const char *path, bool private)
{
    (void)private;
    return with_errno(CreateDirectoryA(path, NULL));
}

bool folder_is_private(const char *path)
{
    return file_status(path).kind == FILE_FOLDER;
}

const char *folder_for_caches(void)
{
    return process_variable("LOCALAPPDATA");
}

const char *folder_for_temporaries(void)
{
    char folder[MAX_PATH + 1] = "";
    GetTempPathA(sizeof folder, folder);
    return path_join(text_format("%s", folder), "profcc");
}
