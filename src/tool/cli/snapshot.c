#include "tool/cli/verbs.h"

#include "base/path.h"
#include "tool/cli/data.h"
#include "tool/death/record/record_files.h"
#include "tool/store/saved.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"

#include <stdio.h>

int verb_snapshot(const struct arguments *arguments)
{
    const char *output = argument(arguments, OPTION_OUTPUT);
    struct inventory data = data_find(arguments, false);
    const char *folder = saved_start(output, "snapshot");
    bool live = false;
    size_t copies = store_snapshot(&data, folder, &live);
    if (live)
        write_file(path_join(folder, SNAPSHOT_LIVE_NAME), text_bytes(""));
    records_snapshot(&data, folder);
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
    data_add_skipped(&data, document);
    json_print(document);
    return 0;
}
