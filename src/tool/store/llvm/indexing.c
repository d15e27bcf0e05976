#include "tool/store/llvm/indexing.h"

#include "base/arena.h"
#include "base/path.h"
#include "tool/read/profraw/value_sites.h"
#include "tool/system/subprocess.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"

#include <string.h>

enum {
    FEW_FILES = 500,    /* are merged before anyone misses a progress line */
    PROGRESS_STEPS = 10 /* each costs a process */
};

/* llvm-profdata's list has a name on each line, and trims it. */
static bool can_be_listed(const char *path)
{
    return !strpbrk(path, "\r\n") && !strchr(" \t\v\f", path[strlen(path) - 1]);
}

void indexing_add_module(struct inputs *inputs, const struct module *module)
{
    for (size_t i = 0; i < module->piece_count; i++) {
        const struct piece *piece = &module->pieces[i];
        struct input input = {piece->path, piece->path};
        if (module->sample.values.size || !piece->alone || !can_be_listed(piece->path)) {
            input.path = scratch_path("part.profraw");
            struct arena_mark mark = arena_mark();
            struct segment segment = module_load(module, piece);
            write_file(input.path, value_sites_compact(&segment));
            arena_release(mark);
        } else if (i && piece->path == piece[-1].path) {
            continue;
        }
        *ARENA_PUSH(inputs->items, inputs->count) = input;
    }
}

static struct list merge_command(const char *profdata, struct list paths, const char *result)
{
    struct buffer lines = {0};
    for (size_t i = 0; i < paths.count; i++) {
        buffer_add_text(&lines, text_equal(paths.items[i], "-") ? "1,./" : "1,"); /* a weight */
        buffer_add_text(&lines, paths.items[i]);
        buffer_add_char(&lines, '\n');
    }
    const char *listing = scratch_path("inputs");
    write_file(listing, buffer_bytes(&lines));
    struct list command = {0};
    list_add(&command, profdata);
    list_add(&command, "merge");
    list_add(&command, text_format("--input-files=%s", listing));
    list_add(&command, text_format("--output=%s", result));
    return command;
}

static void pass_on(const char *profdata, struct outcome outcome)
{
    if (*outcome.errors)
        warn("%s says: %s", path_base(profdata), outcome.errors);
}

/* Told to carry on, llvm-profdata keeps what it read of a bad file before the fault, and some
 * faults crash it. So a batch that fails is halved until the bad files stand alone. */
static void merge_good(struct inventory *inventory, const char *profdata, struct inputs batch,
                       struct list *parts)
{
    struct list paths = {0};
    for (size_t i = 0; i < batch.count; i++)
        list_add(&paths, batch.items[i].path);
    const char *part = scratch_path("part.profdata");
    struct outcome outcome = subprocess_try(merge_command(profdata, paths, part));
    size_t half = batch.count / 2;
    if (outcome.status == 0) {
        pass_on(profdata, outcome);
        list_add(parts, part);
    } else if (half) {
        merge_good(inventory, profdata, (struct inputs){batch.items, half}, parts);
        merge_good(inventory, profdata, (struct inputs){batch.items + half, batch.count - half},
                   parts);
    } else {
        const char *cause =
            text_field(outcome.errors, text_format("%s: ", batch.items[0].path), "\n");
        inventory_skip(inventory, batch.items[0].origin,
                       text_format("%s cannot read it: %s", path_base(profdata),
                                   cause ? cause : text_field(outcome.errors, "", "\n")));
    }
}

const char *indexing_merge(struct inventory *inventory, const char *profdata, struct inputs inputs)
{
    bool in_steps = inputs.count > FEW_FILES && terminal_shows_progress();
    size_t step = in_steps ? inputs.count / PROGRESS_STEPS + 1 : inputs.count;
    struct list parts = {0};
    for (size_t done = 0; done < inputs.count; done += step) {
        if (inputs.count - done < step)
            step = inputs.count - done;
        merge_good(inventory, profdata, (struct inputs){inputs.items + done, step}, &parts);
        if (in_steps)
            terminal_progress("Merging profiles", done + step, inputs.count);
    }
    return indexing_join(profdata, parts);
}

const char *indexing_join(const char *profdata, struct list parts)
{
    if (parts.count < 2)
        return parts.count ? parts.items[0] : NULL;
    const char *sum = scratch_path("sum.profdata");
    pass_on(profdata, subprocess_run(merge_command(profdata, parts, sum)));
    return sum;
}
