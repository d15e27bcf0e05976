#include "tool/store/llvm/modules.h"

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

/* The toolchain's runtime leaves addresses in the records, which differ from run to run. */
static bool is_same_build(const struct segment *one, const struct segment *other)
{
    if (one->signature != other->signature || one->version != other->version ||
        one->big_endian != other->big_endian || one->pointer_bytes != other->pointer_bytes ||
        one->records.size != other->records.size || one->counters.size != other->counters.size ||
        one->bitmap.size != other->bitmap.size || !bytes_equal(one->names, other->names))
        return false;
    if (one->counters_delta == other->counters_delta && one->bitmap_delta == other->bitmap_delta &&
        bytes_equal(one->records, other->records))
        return true;
    for (size_t i = 0; i < segment_function_count(one); i++) {
        struct function_record records[] = {segment_function(one, i), segment_function(other, i)};
        if (!bytes_equal(KEY_OF(records[0]), KEY_OF(records[1])))
            return false;
    }
    return true;
}

struct module *modules_find(struct modules modules, const struct segment *segment)
{
    if (!modules.items)
        return NULL;
    size_t number = (uintptr_t)map_get(&modules.by_signature, KEY_OF(segment->signature));
    while (number && !is_same_build(&modules.items[number - 1].sample, segment))
        number = modules.items[number - 1].twin;
    return number ? &modules.items[number - 1] : NULL;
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
    const char *compiler = segment->compiler ? segment->compiler : "";
    const char *version = text_starts(compiler, "clang ") ? text_after(compiler, "clang ")
                                                          : text_field(compiler, " LLVM ", "");
    void **latest = map_place(&modules->by_signature, KEY_OF(segment->signature));
    module->twin = (uintptr_t)*latest;
    *latest = (void *)(uintptr_t)modules->count;
    if (!(segment->version & PROFRAW_PGO)) {
        module->sums = arena_allocate(segment_counter_count(segment), sizeof *module->sums);
        module->bits = arena_allocate(segment->bitmap.size, 1);
    }
    module->major = version ? (int)strtol(version, NULL, 10) : 0;
    return module;
}

static void add_counters(struct module *module, const struct segment *segment)
{
    bool turned = segment->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    size_t count = segment_counter_count(segment);
    for (size_t i = 0; i < segment->bitmap.size; i++)
        module->bits[i] |= segment->bitmap.data[i];
    for (size_t i = 0; i < count && segment->version & PROFRAW_BYTE_COUNTERS; i++)
        module->sums[i] |= !segment->counters.data[i];
    for (size_t i = 0; i < count && !(segment->version & PROFRAW_BYTE_COUNTERS); i++) {
        uint64_t value;
        memcpy(&value, segment->counters.data + 8 * i, sizeof value);
        module->sums[i] += turned ? __builtin_bswap64(value) : value;
    }
}

static void add_call(struct module *module, uint64_t key, uint64_t count)
{
    size_t low = 0;
    for (size_t high = module->call_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (module->calls[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == module->call_count || module->calls[low].key != key) {
        ARENA_PUSH(module->calls, module->call_count)->key = key;
        memmove(module->calls + low + 1, module->calls + low,
                (module->call_count - 1 - low) * sizeof *module->calls);
        module->calls[low] = (struct call_slot){key, 0};
    }
    module->calls[low].count = (int64_t)((uint64_t)module->calls[low].count + count);
}

static void add_calls(struct module *module, const struct segment *segment)
{
    module->corrected_runs += segment->corrected_runs;
    module->has_call_gaps |= segment->has_call_gaps || !segment->calls.size;
    for (size_t i = 0; i < segment_call_count(segment); i++) {
        uint64_t count;
        memcpy(&count,
               segment->calls.data + i * sizeof(struct call_slot) +
                   offsetof(struct call_slot, count),
               sizeof count);
        if (count)
            add_call(module, segment_call(segment, i).key,
                     (uint64_t)segment_call(segment, i).count);
    }
}

void module_subtract_calls(struct module *now, const struct module *then)
{
    for (size_t i = 0; i < then->call_count; i++)
        add_call(now, then->calls[i].key, 0 - (uint64_t)then->calls[i].count);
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

static bool has_counts(const struct segment *segment)
{
    for (size_t i = 0; i < segment_function_count(segment); i++)
        if (segment_function_ran(segment, i))
            return true;
    return false;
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
        if (!module)
            module = add_module(modules, segment);
        *ARENA_PUSH(module->pieces, module->piece_count) =
            (struct piece){path, (size_t)(segment->content.data - content.data),
                           segment->content.size, segment->creator, alone};
        module->flags |= segment->flags;
        if (segment->flags & NOTE_UNSEEN && has_counts(segment))
            module->flags |= NOTE_THREADS_RACED;
        if (module->sums)
            add_counters(module, segment);
        add_calls(module, segment);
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
        !is_same_build(&module->sample, &segment))
        fail("%s was replaced while it was being read; try again", piece->path);
    file_unmap(content);
    return segment;
}
