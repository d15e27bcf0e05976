#include "tool/system/subprocess.h"

#include "base/process.h"
#include "base/programs.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int subprocess_version(const char *path)
{
    struct list command = {0};
    list_add(&command, path);
    list_add(&command, "--version");
    struct buffer output = {0};
    if (process_run(command, CAPTURE_BOTH, &output) != 0)
        return 0;
    /* gcov puts its distributor's name and numbers in brackets first. */
    const char *text = strstr(buffer_text(&output), "version ");
    const char *line = text_field(buffer_text(&output), "", "\n");
    if (strstr(line, ") ") || !text)
        text = strrchr(line, ')');
    return text ? (int)strtol(text + strcspn(text, "0123456789"), NULL, 10) : 0;
}

const char *program_named_by(const char *variable)
{
    const char *name = process_variable(variable);
    struct list found = name ? programs_find(name) : (struct list){0};
    if (name && !found.count)
        fail("cannot find '%s', which %s names", name, variable);
    return name ? found.items[0] : NULL;
}

const char *program_numbered(const char *name, int major)
{
    struct list found = programs_find(text_format("%s-%d", name, major));
    return found.count ? found.items[0] : NULL;
}

const char *program_in_range(struct list programs, int least_version, int most_version)
{
    for (size_t i = 0; i < programs.count; i++) {
        int version = subprocess_version(programs.items[i]);
        if (version >= least_version && version <= most_version)
            return programs.items[i];
    }
    return NULL;
}

static const char *read_back(FILE *stream)
{
    char text[8192];
    size_t size = fseek(stream, 0, SEEK_SET) == 0 ? fread(text, 1, sizeof text, stream) : 0;
    fclose(stream);
    while (size && strchr("\r\n", text[size - 1]))
        size--;
    return text_copy(text, size);
}

struct outcome subprocess_try(struct list command)
{
    /* The child inherits a file as its standard error, which keeps that apart from its output. */
    FILE *errors = tmpfile();
    int own = dup(STDERR_FILENO);
    if (!errors || own < 0 || dup2(fileno(errors), STDERR_FILENO) < 0)
        fail("cannot make a temporary file: %s", strerror(errno));
    struct outcome outcome = {0};
    outcome.status = process_run(command, CAPTURE_OUTPUT, &outcome.output);
    int cause = errno;
    dup2(own, STDERR_FILENO);
    close(own);
    outcome.errors = read_back(errors);
    scratch_heed_interrupt();
    if (outcome.status < 0)
        fail("cannot run %s: %s", command.items[0], strerror(cause));
    return outcome;
}

struct outcome subprocess_run(struct list command)
{
    struct outcome outcome = subprocess_try(command);
    if (outcome.status != 0)
        fail("%s ended with status %d:\n%s", command.items[0], outcome.status, outcome.errors);
    return outcome;
}
