/* LLVM's raw profiles. */
#include "tool/store/store.h"

#include "base/arena.h"
#include "format/profraw.h"
#include "tool/store/exiting.h"
#include "tool/store/llvm/merge.h"
#include "tool/store/llvm/modules.h"
#include "tool/system/writing.h"

static struct list find(const struct inventory *data)
{
    return data->profiles;
}

static void await_profile(const struct pcc_file *file, struct bytes content)
{
    struct segments segments;
    profile_read(content, &segments);
    for (size_t i = 0; i < segments.count; i++)
        exiting_await_writer(file, LOCK_FIRST_SEGMENT + (unsigned)i, segments.items[i].writer_id);
}

static void await_exits(const struct inventory *data)
{
    exiting_await_files(data->profiles, await_profile);
}

static size_t snapshot(struct inventory *data, const char *folder, bool *live)
{
    struct modules modules = modules_read(data, data->profiles);
    size_t copies = 0;
    for (struct module *module = modules.items; module < modules.items + modules.count; module++) {
        *live |= module->runs.live != 0;
        for (size_t i = 0; i < module->piece_count; i++) {
            struct arena_mark mark = arena_mark();
            write_file(text_format("%s/%zu.profraw", folder, copies++),
                       module_load(module, &module->pieces[i]).content);
            arena_release(mark);
        }
    }
    return copies;
}

static void clean(struct cleaning *cleaning)
{
    struct list paths = cleaning->data.profiles;
    for (size_t i = 0; i < paths.count; i++)
        if (cleaning_may_remove(cleaning, paths.items[i], profile_has_magic))
            cleaning_remove_unless_live(cleaning, paths.items[i], LOCK_STRUCTURE,
                                        LOCK_FIRST_SEGMENT, PCC_LOCK_COUNT - LOCK_FIRST_SEGMENT);
}

const struct stored_format llvm_format = {
    .compiler = "clang",
    .find = find,
    .await_exits = await_exits,
    .snapshot = snapshot,
    .merge = llvm_merge,
    .clean = clean,
};
