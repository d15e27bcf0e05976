#include "tool/helpers.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/programs.h"
#include "format/profraw.h"
#include "tool/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first clang to write each raw format, and the first that profcc does not know. */
static const int first_clang[PROFRAW_NEWEST + 2] = {[7] = 13, 14, 18, 19, 23, 24};

int helper_version(const char *path)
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

static const char *chosen_by(const char *variable)
{
    const char *name = process_variable(variable);
    struct list found = name ? programs_find(name) : (struct list){0};
    if (name && !found.count)
        fail("cannot find '%s', which %s names", name, variable);
    return name ? found.items[0] : NULL;
}

static const char *find_numbered(const char *name, int major)
{
    struct list found = programs_find(text_format("%s-%d", name, major));
    return found.count ? found.items[0] : NULL;
}

static const char *first_in_range(struct list programs, int least, int most)
{
    for (size_t i = 0; i < programs.count; i++) {
        int version = helper_version(programs.items[i]);
        if (version >= least && version <= most)
            return programs.items[i];
    }
    return NULL;
}

/* llvm-profdata does not tell its version before LLVM 17, but the llvm-cov beside it does. */
static const char *find_unnumbered(const char *name, int least, int most)
{
    struct list candidates = programs_find("llvm-cov");
    struct list compilers = programs_find("clang");
    for (size_t i = 0; i < compilers.count; i++)
        list_extend(&candidates, programs_find(path_join(
                                     path_folder(file_real_path(compilers.items[i])), "llvm-cov")));
    const char *found = first_in_range(candidates, least, most);
    struct list beside =
        found ? programs_find(path_join(path_folder(found), name)) : (struct list){0};
    return beside.count ? beside.items[0] : NULL;
}

const char *helper_for_clang(const char *name, int format, int major)
{
    const char *variable = text_equal(name, "llvm-cov") ? "LLVM_COV" : "LLVM_PROFDATA";
    const char *path = chosen_by(variable);
    int least = major ? major : first_clang[format];
    int most = first_clang[format + 1] - 1;
    if (!path && major)
        path = find_numbered(name, major);
    if (!path && major)
        path = find_unnumbered(name, major, major);
    for (int version = most; !path && version >= least; version--)
        path = find_numbered(name, version);
    if (!path)
        path = find_unnumbered(name, least, most);
    if (!path)
        fail("found no %s for profiles from clang %d; install it (Debian: llvm-%d), or set %s to "
             "its path",
             name, least, least, variable);
    return path;
}

/* Any gcov reads the files of any target, so a cross compiler's will do. */
static struct list every_gcov(void)
{
    struct list programs = programs_find("gcov");
    const char *search = process_variable("PATH");
    struct list folders = text_split(search ? search : "", host.search_separator);
    for (size_t i = 0; i < folders.count; i++) {
        struct list names = {0};
        folder_list(folders.items[i], &names);
        for (size_t j = 0; j < names.count; j++)
            if (text_matches(path_program_name(names.items[j]), "*-gcov"))
                list_add(&programs, path_join(folders.items[i], names.items[j]));
    }
    return programs;
}

const char *helper_for_gcc(int major)
{
    const char *path = chosen_by("GCOV");
    if (!path)
        path = find_numbered("gcov", major);
    if (!path)
        path = first_in_range(every_gcov(), major, major);
    if (!path)
        fail("found no gcov for data from gcc %d; install it (Debian: gcc-%d), or set GCOV to its "
             "path",
             major, major);
    return path;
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

struct outcome helper_try(struct list command)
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
    output_heed_interrupt();
    if (outcome.status < 0)
        fail("cannot run %s: %s", command.items[0], strerror(cause));
    return outcome;
}

struct outcome helper_run(struct list command)
{
    struct outcome outcome = helper_try(command);
    if (outcome.status != 0)
        fail("%s ended with status %d:\n%s", command.items[0], outcome.status, outcome.errors);
    return outcome;
}
