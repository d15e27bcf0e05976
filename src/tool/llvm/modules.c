#include "tool/llvm/modules.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/bytes.h"
#include "format/profraw.h"
#include "os/os.h"
#include "tool/system/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROGRESS_STEP = 1000
};

struct module *modules_find(struct modules modules, const struct segment *segment)
{
    for (size_t i = modules.count; i-- > 0;) {
        const struct segment *sample = &modules.items[i].sample;
        if (sample->signature == segment->signature && sample->version == segment->version &&
            sample->records.size == segment->records.size &&
            sample->counters.size == segment->counters.size)
            return &modules.items[i];
    }
    return NULL;
}

static bool copy_segment(struct bytes content, struct segment *copy)
{
    struct segments segments;
    content.data = (const void *)text_copy((const char *)content.data, content.size);
    if (profile_read(content, &segments) || !segments.count)
        return false;
    *copy = segments.items[0];
    return true;
}

static struct module *add_module(struct modules *modules, const struct segment *segment)
{
    struct module *module = ARENA_PUSH(modules->items, modules->count);
    copy_segment(segment->content, &module->sample);
    const char *version = segment->compiler ? text_after(segment->compiler, "clang ") : NULL;
    if (!(segment->version & (PROFRAW_BYTE_COUNTERS | PROFRAW_PGO)))
        module->sums = arena_allocate(segment->counters.size / 8, sizeof *module->sums);
    module->major = version ? (int)strtol(version, NULL, 10) : 0;
    return module;
}

static void add_counters(struct module *module, const struct segment *segment)
{
    const struct segment *sample = &module->sample;
    if (!bytes_equal(segment->records, sample->records) ||
        !bytes_equal(segment->names, sample->names) ||
        segment->counters_delta != sample->counters_delta ||
        segment->big_endian != sample->big_endian)
        module->sums = NULL;
    bool turned = segment->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    for (size_t i = 0; module->sums && i < segment->counters.size / 8; i++) {
        uint64_t count;
        memcpy(&count, segment->counters.data + 8 * i, sizeof count);
        module->sums[i] += turned ? __builtin_bswap64(count) : count;
    }
}

static struct runs runs_of(const struct segment *segment, const struct pcc_file *file, size_t index)
{
    struct runs runs = {.all = segment->runs_started};
    if (segment->runs_started <= segment->runs_finished)
        return runs;
    runs.live = file && pcc_is_locked(file, LOCK_FIRST_SEGMENT + (unsigned)index, 1) &&
                (!(segment->flags & NOTE_SPARE) || pcc_process_exists(segment->writer_id));
    runs.abrupt = segment->runs_started - segment->runs_finished - runs.live;
    return runs;
}

static void add_pieces(struct modules *modules, const char *path, struct bytes content,
                       struct segments segments)
{
    bool alone = true;
    bool unfinished = false;
    for (size_t i = 0; i < segments.count; i++) {
        alone &= segments.items[i].signature == segments.items[0].signature;
        unfinished |= segments.items[i].runs_started > segments.items[i].runs_finished;
    }
    struct pcc_file file;
    bool opened = unfinished && pcc_open(&file, path, PCC_READ) == 0;
    for (size_t i = 0; i < segments.count; i++) {
        const struct segment *segment = &segments.items[i];
        struct module *module = modules_find(*modules, segment);
        module = module ? module : add_module(modules, segment);
        *ARENA_PUSH(module->pieces, module->piece_count) =
            (struct piece){path, (size_t)(segment->content.data - content.data),
                           segment->content.size, segment->creator, alone};
        module->flags |= segment->flags;
        add_counters(module, segment);
        runs_add(&module->runs, runs_of(segment, opened ? &file : NULL, i));
    }
    if (opened)
        pcc_close(&file);
}

static bool is_present(struct modules present, const struct segment *segment)
{
    const struct module *module = modules_find(present, segment);
    for (size_t i = 0; module && i < module->piece_count; i++)
        if (module->pieces[i].creator == segment->creator)
            return true;
    return false;
}

static struct modules read_files(struct inventory *inventory, struct list paths,
                                 const struct modules *only)
{
    struct modules modules = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes content;
        struct segments segments;
        if (!file_map(paths.items[i], &content)) {
            inventory_skip(inventory, paths.items[i], strerror(errno));
            continue;
        }
        const char *problem = profile_read(content, &segments);
        if (problem)
            inventory_skip(inventory, paths.items[i], problem);
        else if (!only || (segments.count && is_present(*only, segments.items)))
            add_pieces(&modules, paths.items[i], content, segments);
        file_unmap(content);
        if (i % PROGRESS_STEP == PROGRESS_STEP - 1)
            terminal_progress("Reading profiles", i, paths.count);
    }
    if (paths.count >= PROGRESS_STEP)
        terminal_progress("Reading profiles", paths.count, paths.count);
    return modules;
}

struct modules modules_read(struct inventory *inventory, struct list paths)
{
    return read_files(inventory, paths, NULL);
}

/* A snapshot has one segment in each file. */
struct modules modules_read_earlier(struct inventory *snapshot, struct modules present)
{
    return read_files(snapshot, snapshot->profiles, &present);
}

struct segment module_load(const struct module *module, const struct piece *piece)
{
    struct bytes content;
    struct segment segment;
    if (!file_map(piece->path, &content))
        fail("cannot read %s: %s", piece->path, strerror(errno));
    if (!copy_segment(bytes_slice(content, piece->offset, piece->size), &segment) ||
        !modules_find((struct modules){(struct module *)module, 1}, &segment))
        fail("%s was replaced while it was being read; try again", piece->path);
    file_unmap(content);
    return segment;
}
