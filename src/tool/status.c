#include "tool/verbs.h"

#include "base/arena.h"
#include "tool/counts.h"
#include "tool/journals.h"
#include "tool/modules.h"
#include "tool/terminal.h"
#include "tool/units.h"

#include <inttypes.h>
#include <stdio.h>

struct row {
    const char *path, *kind, *module, *compiler;
    struct runs runs;
    size_t reached, functions;
};

struct rows {
    struct row *items;
    size_t count;
};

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

static void add_profile(struct rows *rows, struct inventory *data, const char **path)
{
    struct modules modules = modules_read(data, (struct list){path, 1});
    for (struct module *module = modules.items; module < modules.items + modules.count; module++) {
        struct row row = {*path,
                          "profile",
                          module->sample.module,
                          module->sample.compiler,
                          module->runs,
                          functions_reached(module),
                          segment_function_count(&module->sample)};
        *ARENA_PUSH(rows->items, rows->count) = row;
    }
}

static void add_journal(struct rows *rows, const struct found_journal *found)
{
    const struct journal *journal = &found->fold.journal;
    const struct journal_header *header = journal->header;
    struct row row = {.path = found->path,
                      .kind = "journal",
                      .module = journal->texts + header->module,
                      .compiler = journal->texts + header->compiler,
                      .runs = {1, !found->live && header->phase != PHASE_EXITED, found->live}};
    for (uint32_t i = 0; i < header->unit_count; i++)
        counts_tally_functions(journal_counts(found, i, NULL, 0), &row.reached, &row.functions);
    *ARENA_PUSH(rows->items, rows->count) = row;
}

static void add_counts(struct rows *rows, struct inventory *data, const char *path)
{
    struct unit unit = {.path = path};
    const char *problem = unit_read_file(&unit);
    if (problem)
        inventory_skip(data, path, problem);
    if (!unit.counts.size)
        return;
    struct row row = {.path = path,
                      .kind = "gcda",
                      .compiler =
                          text_format("gcc %d", gcov_major(counts_header(unit.counts).version)),
                      .runs = unit.runs};
    counts_tally_functions(unit.counts, &row.reached, &row.functions);
    *ARENA_PUSH(rows->items, rows->count) = row;
}

static void print_json(struct rows rows, const struct inventory *data)
{
    cJSON *document = json_document();
    cJSON *profiles = cJSON_AddArrayToObject(document, "profiles");
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++) {
        cJSON *item = json_add_item(profiles);
        json_add_text(item, "path", row->path);
        json_add_text(item, "kind", row->kind);
        json_add_text(item, "module", row->module);
        json_add_text(item, "compiler", row->compiler);
        cJSON_AddBoolToObject(item, "live", row->runs.live != 0);
        json_add_count(item, "runs", row->runs.all);
        json_add_count(item, "abrupt_runs", row->runs.abrupt);
        json_add_count(item, "functions_reached", row->reached);
        json_add_count(item, "functions", row->functions);
    }
    inventory_add_skipped(data, document);
    json_print(document);
}

static void print_table(struct rows rows)
{
    size_t width = terminal_width("Profile");
    for (size_t i = 0; i < rows.count; i++)
        if (terminal_width(rows.items[i].path) > width)
            width = terminal_width(rows.items[i].path);
    puts(terminal_paint(COLOUR_BOLD, text_format("%s  State    Runs  Abrupt    Functions  Module",
                                                 terminal_cell("Profile", width))));
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++)
        printf("%s  %s  %7" PRIu64 " %7" PRIu64 " %12s  %s\n", terminal_cell(row->path, width),
               row->runs.live ? terminal_paint(COLOUR_GREEN, "live") : "dead", row->runs.all,
               row->runs.abrupt, text_format("%zu/%zu", row->reached, row->functions),
               row->module ? terminal_cell(row->module, 0) : "-");
}

int verb_status(const struct arguments *arguments)
{
    struct inventory data = inventory_take_data(arguments);
    struct rows rows = {0};
    for (size_t i = 0; i < data.profiles.count; i++)
        add_profile(&rows, &data, &data.profiles.items[i]);
    for (size_t i = 0; i < data.journals.count; i++) {
        const struct found_journal *found = journal_look(&data, data.journals.items[i]);
        if (found)
            add_journal(&rows, found);
    }
    for (size_t i = 0; i < data.counts.count; i++)
        add_counts(&rows, &data, data.counts.items[i]);
    if (argument(arguments, OPTION_JSON))
        print_json(rows, &data);
    else if (rows.count)
        print_table(rows);
    else
        puts("No profiles.");
    return 0;
}
