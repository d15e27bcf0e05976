/* A group of LLVM's counts has the places of the calls that one module left unfinished. */
#include "tool/death/record/recording.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/bytes.h"
#include "tool/read/profraw/profile.h"

static bool is_in_module(const struct code_site *site, const struct segment *segment)
{
    return segment->build_id.size ? bytes_equal(site->build_id, segment->build_id)
                                  : file_is_same(site->module, segment->module);
}

/* A process has several segments of a module. Its own is preferred, as the others may be its
 * parent's. */
struct choice {
    struct counts_id id;
    struct segment segment;
    bool is_own;
};

struct choices {
    struct choice *items;
    size_t count;
};

static void choose(struct choices *choices, const struct death *death, const char *path,
                   const struct segment *segment)
{
    struct choice *choice = choices->items;
    while (choice < choices->items + choices->count &&
           choice->segment.signature != segment->signature)
        choice++;
    if (choice == choices->items + choices->count)
        choice = ARENA_PUSH(choices->items, choices->count);
    bool is_own =
        segment->writer_id == death->process && segment->runs_started > segment->runs_finished;
    if (choice->id.path && (choice->is_own || !is_own))
        return;
    struct bytes id = segment->build_id;
    *choice = (struct choice){
        {COUNTS_LLVM, segment->signature, segment->creator, path}, *segment, is_own};
    choice->segment.build_id.data = (const void *)text_copy((const char *)id.data, id.size);
    choice->segment.module = text_format("%s", segment->module);
}

static void choose_in_file(struct choices *choices, const struct death *death, const char *path)
{
    struct bytes file;
    struct segments segments;
    if (!file_map(path, &file))
        return;
    profile_read(file, &segments);
    for (const struct segment *segment = segments.items; segment < segments.items + segments.count;
         segment++) {
        for (const struct shared_part *part = death->parts; part < death->parts + death->part_count;
             part++) {
            if (part->offset == (uint64_t)(segment->content.data - file.data) && segment->module &&
                !(segment->version & PROFRAW_PGO) && text_equal(part->path, path))
                choose(choices, death, path, segment);
        }
    }
    file_unmap(file);
}

static struct group *add_death(struct record *record, const struct death *death)
{
    struct choices choices = {0};
    struct map seen = {0};
    for (size_t i = 0; i < death->part_count; i++)
        if (map_add(&seen, text_bytes(death->parts[i].path)))
            choose_in_file(&choices, death, death->parts[i].path);
    map_free(&seen);
    struct group *first = NULL;
    for (const struct choice *choice = choices.items; choice < choices.items + choices.count;
         choice++) {
        struct group *group = NULL;
        if (choice->is_own && death->is_whole && !text_equal(death->cause, "exit")) {
            group = record_group(record, choice->id);
            group->observed++;
        }
        for (size_t i = 0; i < death->unfinished_count; i++) {
            if (death->unfinished[i].count &&
                is_in_module(death->unfinished[i].site, &choice->segment)) {
                group = record_group(record, choice->id);
                recording_add_places(record, group, &death->unfinished[i], 0,
                                     death->unfinished[i].site->count);
            }
        }
        if (!first)
            first = group;
    }
    return first;
}

static bool has_counts(struct counts_id id)
{
    struct bytes file;
    struct segments segments;
    bool has = false;
    if (!file_map(id.path, &file))
        return false;
    profile_read(file, &segments);
    for (size_t i = 0; i < segments.count; i++)
        has |= segments.items[i].signature == id.build && segments.items[i].creator == id.origin;
    file_unmap(file);
    return has;
}

const struct recorder llvm_recorder = {profile_has_magic, add_death, has_counts};
