#include "tool/verbs/verbs.h"

#include "tool/system/terminal.h"
#include "tool/verbs/data.h"

#include <stdio.h>

/* No compiler takes the data of two formats. */
static const struct data_format *only_format(const struct inventory *data)
{
    const struct data_format *chosen = data_formats[0];
    for (size_t i = 1; i < DATA_FORMAT_COUNT; i++) {
        const struct data_format *other = data_formats[i];
        if (!chosen->find(data).count)
            chosen = other;
        else if (other->find(data).count)
            fail("%s is %s's and %s is %s's, and no compiler takes both; name the files of one",
                 chosen->find(data).items[0], chosen->compiler, other->find(data).items[0],
                 other->compiler);
    }
    return chosen;
}

int verb_merge(const struct arguments *arguments)
{
    struct inventory data = data_find(arguments, true);
    inventory_require_data(&data);
    const struct data_format *format = only_format(&data);
    struct list found = format->find(&data);
    data_recover(&data, false);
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
    inventory_add_skipped(&data, document);
    json_print(document);
    return 0;
}
