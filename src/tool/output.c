#include "tool/output.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARKER_NAME ".profcc-data"

enum {
    FOLDER_VERSION = 1,
    MARKER_BYTES = 4096
};

static const char *scratch_folder, *draft_folder;
static volatile sig_atomic_t interruption;

void output_remove_scratch(void)
{
    if (scratch_folder)
        folder_remove(scratch_folder);
    if (draft_folder)
        folder_remove(draft_folder);
    scratch_folder = draft_folder = NULL;
    output_heed_interrupt();
}

static void record_interruption(int number)
{
    interruption = number;
    signal(number, SIG_DFL);
}

void output_heed_interrupt(void)
{
    int number = interruption;
    interruption = 0;
    if (!number)
        return;
    output_remove_scratch();
    raise(number);
}

static void plan_cleaning(void)
{
    static bool planned;
    static const int signals[] = {SIGINT, SIGTERM};
    if (planned)
        return;
    planned = atexit(output_remove_scratch) == 0;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signal(signals[i], record_interruption) == SIG_IGN)
            signal(signals[i], SIG_IGN);
}

const char *output_scratch(const char *name)
{
    static unsigned made;
    if (!scratch_folder) {
        const char *path = text_format("%s-%s", folder_for_temporaries(), process_unique_name());
        plan_cleaning();
        if (!folder_make_one(path, true))
            fail("cannot make %s: %s; set TMPDIR to another folder", path, strerror(errno));
        scratch_folder = path_absolute(path);
    }
    return text_format("%s/%u-%s", scratch_folder, made++, name);
}

void output_write(const char *path, struct bytes content)
{
    output_heed_interrupt();
    if (!folder_make(path_folder(path), false) || !file_write(path, content))
        fail("cannot write %s: %s", path, strerror(errno));
}

void output_publish(const char *path, struct bytes content)
{
    if (text_matches_any(text_lower(path), "*.profraw *.gcda *.gcno *.journal"))
        fail("%s is a name for raw data, which profcc-data will not overwrite; give another", path);
    if (text_equal(path, "-") || file_is_same(path, "/dev/stdout"))
        fwrite(content.data, 1, content.size, stdout);
    else if (file_status(path).kind == FILE_OTHER) /* a pipe or a device must not be replaced */
        output_write(path, content);
    else if (!folder_make(path_folder(path), false) || !file_publish(file_real_path(path), content))
        fail("cannot write %s: %s", path, strerror(errno));
}

bool output_is_own_folder(const char *path)
{
    return file_status(path_join(path, MARKER_NAME)).kind == FILE_REGULAR;
}

bool output_is_folder_of_kind(const char *path, const char *kind)
{
    struct bytes marker;
    if (!output_is_own_folder(path) ||
        !file_read(path_join(path, MARKER_NAME), MARKER_BYTES, &marker))
        return false;
    const char *version = text_after((const char *)marker.data, kind);
    if (version && strtol(version, NULL, 10) > FOLDER_VERSION)
        fail("%s is from a later version of profcc; upgrade to read it", path);
    return version != NULL;
}

/* Without a trailing slash or a link, so that a name can be made beside it. */
static const char *folder_name(const char *path)
{
    while (!*path_base(path) && path[1])
        path = path_folder(path);
    return file_real_path(path);
}

const char *output_start_folder(const char *path, const char *kind)
{
    struct list names = {0};
    bool vacant =
        file_status(path).kind == FILE_MISSING || (folder_list(path, &names) && !names.count);
    if (!vacant && !output_is_folder_of_kind(path, kind))
        fail("%s exists, and is not from an earlier 'profcc-data %s'; give -o a new name", path,
             kind);
    plan_cleaning();
    draft_folder = text_format("%s.%s.tmp", folder_name(path), process_unique_name());
    output_write(path_join(draft_folder, MARKER_NAME),
                 text_bytes(text_format("%s %d\n", kind, FOLDER_VERSION)));
    return draft_folder;
}

void output_publish_folder(const char *path)
{
    output_heed_interrupt();
    const char *name = folder_name(path);
    const char *old = text_format("%s.old", draft_folder);
    bool replacing = file_status(name).kind != FILE_MISSING;
    if (replacing && !file_rename(name, old))
        fail("cannot replace %s: %s", path, strerror(errno));
    if (!file_rename(draft_folder, name)) {
        int cause = errno;
        if (replacing)
            file_rename(old, name);
        fail("cannot write %s: %s", path, strerror(cause));
    }
    draft_folder = NULL;
    if (replacing)
        folder_remove(old);
}
