#include "tool/llvm/deaths.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/bytes.h"
#include "tool/llvm/calls.h"

#include <inttypes.h>
#include <stdlib.h>

/* A row has these, or only a kind and a symbol. */
enum {
    ROW_KIND,
    ROW_LINE,
    ROW_COLUMN,
    ROW_FOLDER,
    ROW_NAME,
    ROW_FIELDS
};

static const char *group_key(uint64_t signature, uint64_t creator)
{
    return text_format("llvm %016" PRIx64 " %016" PRIx64, signature, creator);
}

static bool is_in_module(const struct code_site *site, const struct segment *segment)
{
    return segment->build_id.size ? bytes_equal(site->build_id, segment->build_id)
                                  : file_is_same(site->module, segment->module);
}

static void add_rows(struct record *record, struct group *group,
                     const struct unfinished *unfinished)
{
    const struct code_site *site = unfinished->site;
    if (!site->count || !site->positions[0].line)
        record_add_row(record, group, text_format("unplaced\t%s", site->symbol ? site->symbol : ""),
                       unfinished->count);
    for (size_t i = 0; i < site->count; i++) {
        const struct position *position = &site->positions[i];
        if (position->line)
            record_add_row(record, group,
                           text_format("%s\t%" PRIu32 "\t%" PRIu32 "\t%s\t%s",
                                       i || site->is_call ? "call" : "running", position->line,
                                       position->column, position->folder, position->name),
                           unfinished->count);
    }
}

/* A process has several segments of a module. Its own is preferred, as the others may be its
 * parent's. */
struct choice {
    const char *key, *path;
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
    if (choice->key && (choice->is_own || !is_own))
        return;
    struct bytes id = segment->build_id;
    *choice =
        (struct choice){group_key(segment->signature, segment->creator), path, *segment, is_own};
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

void llvm_record_death(struct record *record, const struct death *death)
{
    struct choices choices = {0};
    struct map seen = {0};
    for (size_t i = 0; i < death->part_count; i++)
        if (map_add(&seen, text_bytes(death->parts[i].path)))
            choose_in_file(&choices, death, death->parts[i].path);
    map_free(&seen);
    bool listed = false;
    for (const struct choice *choice = choices.items; choice < choices.items + choices.count;
         choice++) {
        struct group *group = NULL;
        if (choice->is_own && death->is_whole && !text_equal(death->cause, "exit")) {
            group = record_group(record, choice->key, choice->path);
            group->explained++;
        }
        for (size_t i = 0; i < death->unfinished_count; i++) {
            if (death->unfinished[i].count &&
                is_in_module(death->unfinished[i].site, &choice->segment)) {
                group = record_group(record, choice->key, choice->path);
                add_rows(record, group, &death->unfinished[i]);
            }
        }
        if (group && !listed)
            record_add_death(record, group, death);
        listed |= group != NULL;
    }
}

bool llvm_has_counts_of(const struct group *group)
{
    struct bytes file;
    struct segments segments;
    bool has = false;
    if (!text_starts(group->key, "llvm ") || !file_map(group->path, &file))
        return false;
    profile_read(file, &segments);
    for (size_t i = 0; i < segments.count; i++)
        has |= text_equal(group->key,
                          group_key(segments.items[i].signature, segments.items[i].creator));
    file_unmap(file);
    return has;
}

struct reading {
    struct report_data *report;
    const char *binary;
    struct names names;
    struct map plain_names; /* made on first use */
    struct stops stops;
};

/* The optimiser puts a dot and more after the names of the copies that it makes. */
static bool has_counters(struct reading *reading, const char *symbol)
{
    for (size_t i = 0, count = reading->plain_names.count ? 0 : reading->names.count; i < count;
         i++)
        map_add(&reading->plain_names, text_bytes(name_without_unit(reading->names.items[i].name)));
    return !*symbol || map_get(&reading->plain_names, text_bytes(text_field(symbol, "", ".")));
}

static void read_row(struct reading *reading, const struct row *row)
{
    const char *symbol = text_after(row->text, "unplaced\t");
    const char **fields = row_fields(row, ROW_FIELDS);
    if (symbol && has_counters(reading, symbol))
        reading->stops.unexplained += (uint64_t)llabs(row->count);
    if (symbol || !fields || !row->count)
        return;
    struct origin origin = {fields[ROW_FOLDER], fields[ROW_NAME], reading->binary, UINT64_MAX,
                            OWN_SOURCE};
    struct stop stop = {.source = coverage_source(&reading->report->coverage, &origin),
                        .place = REGION_PLACE((uint32_t)strtoul(fields[ROW_LINE], NULL, 10),
                                              (uint32_t)strtoul(fields[ROW_COLUMN], NULL, 10)),
                        .is_call = text_equal(fields[ROW_KIND], "call"),
                        .count = row->count};
    if (stop.source)
        *ARENA_PUSH(reading->stops.items, reading->stops.count) = stop;
}

static int compare_stops(const void *left, const void *right)
{
    const struct stop *one = left;
    const struct stop *other = right;
    int order = order_of((uintptr_t)one->source, (uintptr_t)other->source);
    order = order ? order : order_of(one->place, other->place);
    return order ? order : order_of(one->is_call, other->is_call);
}

struct stops stops_read(struct report_data *report, const struct module *module, const char *binary,
                        struct names names)
{
    struct reading reading = {.report = report, .binary = binary, .names = names};
    struct map seen = {0};
    for (size_t i = 0; i < module->piece_count && report->deaths.count; i++) {
        const struct group *group = record_find(
            &report->deaths, group_key(module->sample.signature, module->pieces[i].creator));
        if (!group || !map_add(&seen, KEY_OF(module->pieces[i].creator)))
            continue;
        reading.stops.explained += group->explained;
        for (size_t row = 0; row < group->row_count; row++)
            read_row(&reading, &group->rows[row]);
        report_add_deaths(report, group, binary);
    }
    map_free(&seen);
    map_free(&reading.plain_names);
    struct stops stops = reading.stops;
    array_sort(stops.items, stops.count, sizeof *stops.items, compare_stops);
    size_t kept = 0;
    for (size_t i = 0; i < stops.count; i++) {
        if (kept && compare_stops(&stops.items[kept - 1], &stops.items[i]) == 0)
            stops.items[kept - 1].count += stops.items[i].count;
        else
            stops.items[kept++] = stops.items[i];
    }
    stops.count = kept;
    return stops;
}
