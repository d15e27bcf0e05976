/* The state of each module in each profile. */
#include "tool/llvm/calls.h"

#include "base/arena.h"
#include "tool/llvm/modules.h"

static size_t functions_reached(const struct module *module)
{
    struct arena_mark mark = arena_mark();
    size_t count = segment_function_count(&module->sample);
    bool *ran = arena_allocate(count, sizeof *ran);
    size_t reached = 0;
    for (size_t piece = 0; piece < module->piece_count; piece++) {
        struct segment segment = module_load(module, &module->pieces[piece]);
        for (size_t i = 0; i < count; i++) {
            bool first = !ran[i] && segment_function_ran(&segment, i);
            ran[i] |= first;
            reached += first;
        }
    }
    arena_release(mark);
    return reached;
}

static void add_profile(struct file_states *rows, struct inventory *data, const char **path)
{
    struct modules modules = modules_read(data, (struct list){path, 1});
    for (struct module *module = modules.items; module < modules.items + modules.count; module++) {
        struct file_state row = {*path,
                                 "profile",
                                 module->sample.module,
                                 module->sample.compiler,
                                 module->runs,
                                 functions_reached(module),
                                 segment_function_count(&module->sample)};
        *ARENA_PUSH(rows->items, rows->count) = row;
    }
}

void llvm_inspect_files(struct inventory *data, struct file_states *states)
{
    for (size_t i = 0; i < data->profiles.count; i++)
        add_profile(states, data, &data->profiles.items[i]);
}
