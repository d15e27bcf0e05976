#include "tool/cli/verbs.h"

#include "tool/cli/data.h"
#include "tool/inspect/files.h"
#include "tool/model/filter.h"
#include "tool/system/terminal.h"

#include <inttypes.h>
#include <stdio.h>

static void print_json(struct file_states rows, const struct inventory *data)
{
    cJSON *document = json_document();
    cJSON *profiles = cJSON_AddArrayToObject(document, "profiles");
    for (const struct file_state *row = rows.items; row < rows.items + rows.count; row++) {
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
    data_add_skipped(data, document);
    json_print(document);
}

static void print_table(struct file_states rows)
{
    size_t width = terminal_width("Profile");
    for (size_t i = 0; i < rows.count; i++)
        if (terminal_width(rows.items[i].path) > width)
            width = terminal_width(rows.items[i].path);
    puts(terminal_paint(COLOUR_BOLD, text_format("%s  State    Runs  Abrupt    Functions  Module",
                                                 terminal_cell("Profile", width))));
    for (const struct file_state *row = rows.items; row < rows.items + rows.count; row++)
        printf("%s  %s  %7" PRIu64 " %7" PRIu64 " %12s  %s\n", terminal_cell(row->path, width),
               row->runs.live ? terminal_paint(COLOUR_GREEN, "live") : "dead", row->runs.all,
               row->runs.abrupt, text_format("%zu/%zu", row->reached, row->functions),
               row->module ? terminal_cell(row->module, 0) : "-");
}

static void print_modules(struct file_states rows)
{
    puts(terminal_paint(COLOUR_BOLD, "State    Runs  Abrupt    Functions   Files  Module"));
    for (const struct file_state *row = rows.items; row < rows.items + rows.count; row++) {
        const char *name =
            row->module ? short_path(row->module)
                        : text_format("%s%s", row->path, row->more_files ? " and others" : "");
        printf("%s  %7" PRIu64 " %7" PRIu64 " %12s %7zu  %s\n",
               row->runs.live ? terminal_paint(COLOUR_GREEN, "live") : "dead", row->runs.all,
               row->runs.abrupt, text_format("%zu/%zu", row->reached, row->functions),
               row->more_files + 1, terminal_cell(name, 0));
    }
}

int verb_status(const struct arguments *arguments)
{
    struct inventory data = data_find(arguments, false);
    struct file_states rows = {.by_module = !argument(arguments, OPTION_JSON) &&
                                            !argument(arguments, OPTION_DETAIL)};
    llvm_inspect_files(&data, &rows);
    gcov_inspect_files(&data, &rows);
    if (argument(arguments, OPTION_JSON))
        print_json(rows, &data);
    else if (rows.count && rows.by_module)
        print_modules(rows);
    else if (rows.count)
        print_table(rows);
    else
        puts("No profiles.");
    return 0;
}
