#include "tool/cli/verbs.h"

#include "tool/cli/data.h"
#include "tool/system/terminal.h"

#include <stdio.h>

int verb_recover(const struct arguments *arguments)
{
    struct inventory data = data_find(arguments, false);
    struct recovery recovery = store_recover(&data, true);
    if (argument(arguments, OPTION_JSON)) {
        cJSON *document = json_document();
        json_add_list(document, "recovered", recovery.recovered);
        json_add_list(document, "live", recovery.live);
        data_add_skipped(&data, document);
        json_print(document);
    } else {
        printf("Recovered %s; %zu live, %zu skipped.\n",
               counted(recovery.recovered.count, "journal"), recovery.live.count,
               data.skipped.count);
    }
    return data.skipped.count != 0;
}
