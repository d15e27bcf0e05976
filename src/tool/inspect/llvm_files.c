/* The state of each module in each profile. */
#include "tool/inspect/files.h"

#include "base/arena.h"
#include "tool/store/llvm/modules.h"

static size_t functions_reached(const struct module *module)
{
    struct arena_mark mark = arena_mark();
    size_t count = segment_function_count(&module->sample);
    bool *ran = arena_allocate(count, sizeof *ran);
    size_t reached = 0;
    for (size_t piece = 0; piece < module->piece_count; piece++) {
        struct arena_mark inner = arena_mark();
        struct segment segment = module_load(module, &module->pieces[piece]);
        for (size_t i = 0; i < count; i++) {
            bool first = !ran[i] && segment_function_ran(&segment, i);
            ran[i] |= first;
            reached += first;
        }
        arena_release(inner);
    }
    arena_release(mark);
    return reached;
}

static void add_modules(struct file_states *rows, struct inventory *data, struct list paths)
{
    struct modules modules = modules_read(data, paths);
    for (struct module *module = modules.items; module < modules.items + modules.count; module++) {
        struct file_state row = {module->pieces[0].path,
                                 "profile",
                                 module->sample.module,
                                 module->sample.compiler,
                                 module->runs,
                                 functions_reached(module),
                                 segment_function_count(&module->sample),
                                 0};
        for (size_t i = 1; i < module->piece_count; i++)
            row.more_files += !text_equal(module->pieces[i].path, module->pieces[i - 1].path);
        *ARENA_PUSH(rows->items, rows->count) = row;
    }
}

void llvm_inspect_files(struct inventory *data, struct file_states *states)
{
    if (states->by_module)
        add_modules(states, data, data->profiles);
    for (size_t i = 0; i < data->profiles.count && !states->by_module; i++)
        add_modules(states, data, (struct list){&data->profiles.items[i], 1});
}
