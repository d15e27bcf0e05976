#include "tool/model/short_path.h"

#include "base/heap.h"
#include "base/path.h"
#include "base/process.h"

static const char *current_folder(void)
{
    static const char *folder;
    if (!folder)
        folder = heap_text(path_join(path_with_slashes(process_folder()), ""));
    return folder;
}

const char *short_path(const char *path)
{
    const char *below = text_after(path, current_folder());
    return below ? below : path;
}

bool short_path_is_around(const char *folder)
{
    return text_starts(current_folder(), path_join(folder, ""));
}
