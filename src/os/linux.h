/* Shared by the Linux halves of os.h and replace.h. */
#ifndef OS_LINUX_H
#define OS_LINUX_H

#include "os/os.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_fcntl64
#define SYS_fcntl64 SYS_fcntl
#endif

/* A descriptor above 2, or -1 with errno set. */
int pcc_open_path(const char *path, int flags);

/* Makes a file of what pcc_open_path returned, with its locks on the file itself. */
int pcc_adopt(struct pcc_file *file, int descriptor);

#endif
