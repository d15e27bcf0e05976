#include "tool/system/streams.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void streams_close_inherited(void)
{
    struct list names = {0};
    folder_list("/dev/fd", &names);
    for (size_t i = 0; i < names.count; i++) {
        int descriptor = (int)strtol(names.items[i], NULL, 10);
        if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
}

void stream_release(int stream)
{
    int nothing = stream_make_private(open("/dev/null", O_RDWR));
    if (nothing < 0)
        return;
    dup2(nothing, stream);
    close(nothing);
}

int stream_make_private(int descriptor)
{
    if (descriptor < 0)
        return -1;
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return higher;
}

/* No one waits for such a file's end, and a second opening would not share its position. */
static bool is_regular(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

int stream_park(int stream)
{
    if (is_regular(stream))
        return fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
#ifdef __linux__
    int trial = stream_reopen(stream);
    if (trial >= 0 && close(trial) == 0)
        return stream_make_private(open(text_format("/proc/self/fd/%d", stream), O_PATH));
#endif
    return -1;
}

int stream_reopen(int parked)
{
    if (parked < 0 || is_regular(parked))
        return parked < 0 ? -1 : dup(parked);
    return open(text_format("/proc/self/fd/%d", parked), O_WRONLY | O_NONBLOCK | O_NOCTTY);
}
