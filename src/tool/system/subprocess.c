#include "tool/system/subprocess.h"

#include "base/file.h"
#include "base/process.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The errors go to a file, so that the program never waits for them to be read. glibc's tmpfile
 * would ignore TMPDIR. Windows removes a file only once it is closed. */
struct outcome subprocess_try(struct list command)
{
    const char *path = text_format("%s-%s", folder_for_temporaries(), process_unique_name());
    int file = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    int own_errors = dup(STDERR_FILENO);
    if (file < 0 || own_errors < 0 || dup2(file, STDERR_FILENO) < 0)
        fail("cannot make %s: %s; set TMPDIR to another folder", path, strerror(errno));
    remove(path);
    struct child child = process_start(command, CAPTURE_OUTPUT);
    dup2(own_errors, STDERR_FILENO);
    close(own_errors);
    struct outcome outcome = {0};
    outcome.status = process_finish(child, &outcome.output);
    int cause = errno;
    struct bytes errors;
    FILE *stream = lseek(file, 0, SEEK_SET) == 0 ? fdopen(file, "rb") : NULL;
    if (!stream || !file_read_stream(stream, SIZE_MAX / 4, &errors))
        fail("cannot read %s: %s", path, strerror(errno));
    remove(path);
    scratch_heed_interrupt();
    if (outcome.status < 0)
        fail("cannot run %s: %s", command.items[0], strerror(cause));
    while (errors.size && strchr("\r\n", errors.data[errors.size - 1]))
        errors.size--;
    outcome.errors = text_copy((const char *)errors.data, errors.size);
    return outcome;
}

struct outcome subprocess_run(struct list command)
{
    struct outcome outcome = subprocess_try(command);
    if (outcome.status != 0)
        fail("%s ended with status %d:\n%s", command.items[0], outcome.status, outcome.errors);
    return outcome;
}
