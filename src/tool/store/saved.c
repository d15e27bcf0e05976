#include "tool/store/saved.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FOLDER_VERSION = 1,
    MARKER_BYTES = 4096
};

static const char *draft_folder;

bool is_saved_folder(const char *path)
{
    return file_status(path_join(path, MARKER_NAME)).kind == FILE_REGULAR;
}

bool saved_is_of_kind(const char *path, const char *kind)
{
    struct bytes marker;
    if (!is_saved_folder(path) || !file_read(path_join(path, MARKER_NAME), MARKER_BYTES, &marker))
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

const char *saved_start(const char *path, const char *kind)
{
    struct list names = {0};
    bool vacant =
        file_status(path).kind == FILE_MISSING || (folder_list(path, &names) && !names.count);
    if (!vacant && !saved_is_of_kind(path, kind))
        fail("%s exists, and is not from an earlier 'profcc-data %s'; write to another place", path,
             kind);
    draft_folder = text_format("%s.%s.tmp", folder_name(path), process_unique_name());
    scratch_adopt(draft_folder);
    write_file(path_join(draft_folder, MARKER_NAME),
               text_bytes(text_format("%s %d\n", kind, FOLDER_VERSION)));
    return draft_folder;
}

void saved_publish(const char *path)
{
    scratch_heed_interrupt();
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
    scratch_adopt(NULL);
    if (replacing)
        folder_remove(old);
}
