#include "tool/verbs/verbs.h"

#include "base/path.h"
#include "tool/data/records.h"
#include "tool/data/saved.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"
#include "tool/verbs/data.h"

#include <stdio.h>

int verb_snapshot(const struct arguments *arguments)
{
    const char *output = argument(arguments, OPTION_OUTPUT);
    struct inventory data = data_find(arguments, false);
    const char *folder = saved_start(output, "snapshot");
    size_t copies = 0;
    bool live = false;
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        copies += data_formats[i]->snapshot(&data, folder, &live);
    if (live)
        write_file(path_join(folder, SNAPSHOT_LIVE_NAME), text_bytes(""));
    struct record deaths = {0};
    records_read(&deaths, &data, 1);
    if (deaths.count)
        write_file(path_join(folder, RECORD_NAME), record_print(&deaths, true));
    inventory_require_usable(&data, copies || !data.skipped.count, false);
    saved_publish(output);
    if (!argument(arguments, OPTION_JSON)) {
        printf("Copied %s. What runs from now on: profcc-data report --since %s\n",
               counted(copies, "profile"), output);
        return 0;
    }
    cJSON *document = json_document();
    json_add_text(document, "output", output);
    json_add_count(document, "copied", copies);
    inventory_add_skipped(&data, document);
    json_print(document);
    return 0;
}
