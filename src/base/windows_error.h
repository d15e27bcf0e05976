#ifndef BASE_WINDOWS_ERROR_H
#define BASE_WINDOWS_ERROR_H

#include <errno.h>
#include <stdbool.h>
#include <windows.h>

/* Returns `succeeded`. If that is false, sets errno from the system's last error. */
static inline bool with_errno(bool succeeded)
{
    DWORD error = GetLastError();
    if (succeeded)
        return true;
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND)
        errno = ENOENT;
    else if (error == ERROR_ALREADY_EXISTS || error == ERROR_FILE_EXISTS)
        errno = EEXIST;
    else if (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION)
        errno = EACCES;
    else
        errno = error == ERROR_BAD_EXE_FORMAT ? ENOEXEC : EIO;
    return false;
}

#endif
