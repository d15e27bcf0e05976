#include "tool/verbs/verbs.h"

#include "tool/system/terminal.h"
#include "tool/verbs/data.h"

#include <stdio.h>

int verb_recover(const struct arguments *arguments)
{
    struct inventory data = data_find(arguments, false);
    struct recovery recovery = data_recover(&data, true);
    if (argument(arguments, OPTION_JSON)) {
        cJSON *document = json_document();
        json_add_list(document, "recovered", recovery.recovered);
        json_add_list(document, "live", recovery.live);
        inventory_add_skipped(&data, document);
        json_print(document);
    } else {
        printf("Recovered %s; %zu live, %zu skipped.\n",
               counted(recovery.recovered.count, "journal"), recovery.live.count,
               data.skipped.count);
    }
    return data.skipped.count != 0;
}
