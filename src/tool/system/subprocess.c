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

static struct buffer read_back(FILE *stream)
{
    struct buffer text = {0};
    char chunk[16384];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stream));)
        buffer_add(&text, chunk, size);
    fclose(stream);
    return text;
}

/* Points a standard stream at a new file for a child to inherit. Returns a copy of the old one. */
static int divert(int stream, FILE **file)
{
    *file = tmpfile();
    int own = dup(stream);
    if (!*file || own < 0 || dup2(fileno(*file), stream) < 0)
        fail("cannot make a temporary file: %s", strerror(errno));
    return own;
}

static void restore(int stream, int own)
{
    dup2(own, stream);
    close(own);
}

struct subprocess subprocess_start(struct list command)
{
    struct subprocess subprocess = {.program = command.items[0]};
    int output = divert(STDOUT_FILENO, &subprocess.output);
    int errors = divert(STDERR_FILENO, &subprocess.errors);
    subprocess.child = process_start(command, CAPTURE_NOTHING);
    restore(STDOUT_FILENO, output);
    restore(STDERR_FILENO, errors);
    return subprocess;
}

struct outcome subprocess_finish(struct subprocess subprocess)
{
    struct outcome outcome = {.status = process_finish(subprocess.child, &(struct buffer){0})};
    int cause = errno;
    scratch_heed_interrupt();
    if (outcome.status < 0)
        fail("cannot run %s: %s", subprocess.program, strerror(cause));
    if (fseek(subprocess.output, 0, SEEK_SET) != 0 || fseek(subprocess.errors, 0, SEEK_SET) != 0)
        fail("cannot read a temporary file: %s", strerror(errno));
    struct buffer errors = read_back(subprocess.errors);
    while (errors.size && strchr("\r\n", errors.data[errors.size - 1]))
        errors.data[--errors.size] = '\0';
    outcome.errors = buffer_text(&errors);
    return outcome;
}

const char *stream_take_line(FILE *stream)
{
    struct buffer line = {0};
    char chunk[16384];
    while ((!line.size || line.data[line.size - 1] != '\n') && fgets(chunk, sizeof chunk, stream))
        buffer_add_text(&line, chunk);
    return line.size ? line.data : NULL;
}

struct outcome subprocess_try(struct list command)
{
    struct subprocess subprocess = subprocess_start(command);
    struct outcome outcome = subprocess_finish(subprocess);
    outcome.output = read_back(subprocess.output);
    return outcome;
}

struct outcome subprocess_run(struct list command)
{
    struct outcome outcome = subprocess_try(command);
    if (outcome.status != 0)
        fail("%s ended with status %d:\n%s", command.items[0], outcome.status, outcome.errors);
    return outcome;
}
