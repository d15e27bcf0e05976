#include "tool/store/cleaning.h"

#include "base/file.h"
#include "os/os.h"

void cleaning_remove(struct cleaning *cleaning, const char *path)
{
    int error = cleaning->dry_run ? 0 : pcc_remove(path);
    if (!error) {
        list_add(&cleaning->removed, path);
    } else if (pcc_error_kind(error) != PCC_MISSING) {
        inventory_skip(&cleaning->data, path, reason_with_error("cannot remove it", error));
        cleaning->failed = true;
    }
}

/* A name proves nothing. An empty file under one of ours is what a stock runtime leaves behind. */
bool cleaning_may_remove(struct cleaning *cleaning, const char *path,
                         bool (*has_magic)(struct bytes))
{
    struct bytes content;
    if (!file_map(path, &content))
        return false;
    bool ours = content.size ? has_magic(content) : text_matches_any(path, "*.profraw *.gcda");
    file_unmap(content);
    if (!ours)
        inventory_skip(&cleaning->data, path, "it is not a profile, a .gcda file or a journal");
    return ours;
}

/* A process that means to use the file takes `gate` first, and then finds that it is gone. */
bool cleaning_remove_unless_live(struct cleaning *cleaning, const char *path, unsigned gate,
                                 unsigned first_writer, unsigned writers)
{
    struct pcc_file file;
    bool gated = !cleaning->dry_run && pcc_open(&file, path, PCC_UPDATE) == 0;
    if (!gated && pcc_open(&file, path, PCC_READ) != 0)
        return false;
    bool live = (gated && !pcc_try_lock(&file, gate)) ||
                pcc_is_locked(&file, first_writer, writers) || !pcc_is_at(&file, path);
    if (live)
        list_add(&cleaning->live, path);
    else
        cleaning_remove(cleaning, path);
    pcc_close(&file);
    return !live;
}
