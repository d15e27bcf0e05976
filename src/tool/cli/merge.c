#include "tool/cli/verbs.h"

#include "tool/cli/data.h"
#include "tool/system/terminal.h"

#include <stdio.h>

int verb_merge(const struct arguments *arguments)
{
    struct inventory data = data_find(arguments, true);
    inventory_require_data(&data);
    const struct stored_format *format = store_only_format(&data);
    struct list found = format->find(&data);
    store_recover(&data, false);
    const char *output = format->merge(&data, argument(arguments, OPTION_OUTPUT),
                                       argument(arguments, OPTION_STRICT) != NULL);

    size_t merged = found.count > data.skipped.count ? found.count - data.skipped.count : 0;
    if (!argument(arguments, OPTION_JSON)) {
        printf("Merged %s, skipped %zu. Build with -fprofile-use=%s\n", counted(merged, "file"),
               data.skipped.count, output);
        return 0;
    }
    cJSON *document = json_document();
    json_add_text(document, "output", output);
    json_add_count(document, "merged", merged);
    data_add_skipped(&data, document);
    json_print(document);
    return 0;
}
