/* Shared by the Windows halves of os.h and replace.h. */
#ifndef OS_WINDOWS_H
#define OS_WINDOWS_H

#include "os/kernel32.h"
#include "os/os.h"

#define NO_HANDLE ((intptr_t)-1)
#define ACCESS_READ 0x80000000U
#define ACCESS_WRITE 0x40000000U

enum {
    SHARE_ALL = 7,
    CREATE_NEW = 1,
    CREATE_ALWAYS = 2,
    OPEN_EXISTING = 3,
    OPEN_ALWAYS = 4
};

/* As the system's calls take it. The result lasts until the next call into the OS layer. */
const uint16_t *pcc_native_path(const char *path);

/* A file that a scanner has open, or that is being deleted, gives an error for a moment. If this
 * may be one, and `attempts` are not too many, sleeps a little and returns true. */
bool pcc_may_pass(int error, int attempts);

int pcc_open_with(struct pcc_file *file, const char *path, uint32_t access, uint32_t disposition);

#endif
