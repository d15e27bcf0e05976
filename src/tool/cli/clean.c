#include "tool/cli/verbs.h"

#include "tool/cli/data.h"
#include "tool/system/terminal.h"

#include <stdio.h>

static void print(const struct cleaning *cleaning, bool json)
{
    if (json) {
        cJSON *document = json_document();
        json_add_list(document, "removed", cleaning->removed);
        json_add_list(document, "live", cleaning->live);
        data_add_skipped(&cleaning->data, document);
        json_print(document);
        return;
    }
    for (size_t i = 0; i < cleaning->removed.count && cleaning->dry_run; i++)
        puts(terminal_cell(cleaning->removed.items[i], 0));
    printf("%s %s; %zu live, %zu skipped.\n", cleaning->dry_run ? "Would remove" : "Removed",
           counted(cleaning->removed.count, "file"), cleaning->live.count,
           cleaning->data.skipped.count);
}

int verb_clean(const struct arguments *arguments)
{
    struct cleaning cleaning = data_clean(arguments);
    print(&cleaning, argument(arguments, OPTION_JSON) != NULL);
    return cleaning.failed;
}
