#include "tool/verbs.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/counts.h"
#include "tool/modules.h"
#include "tool/notes.h"
#include "tool/output.h"
#include "tool/terminal.h"
#include "tool/units.h"

#include <stdio.h>

static size_t copy_profiles(struct inventory *data, const char *folder)
{
    struct modules modules = modules_read(data, data->profiles);
    size_t copies = 0;
    for (struct module *module = modules.items; module < modules.items + modules.count; module++) {
        for (size_t i = 0; i < module->piece_count; i++) {
            struct arena_mark mark = arena_mark();
            output_write(text_format("%s/%zu.profraw", folder, copies++),
                         module_load(module, &module->pieces[i]).content);
            arena_release(mark);
        }
    }
    return copies;
}

/* With its notes, a copy can be read after the object has been rebuilt. */
static size_t copy_units(struct inventory *data, const char *folder)
{
    struct units units = units_read(data);
    for (size_t i = 0; i < units.count; i++) {
        struct unit *unit = &units.items[i];
        const char *copy = text_format("%s/%s", folder, list_join(text_split(unit->path, ':'), ""));
        const char *notes_path = notes_find(data, unit->path, counts_header(unit->counts).stamp);
        struct bytes notes;
        if (notes_path && file_map(notes_path, &notes)) {
            counts_repair(&unit->counts, notes);
            output_write(notes_beside(copy), notes);
            file_unmap(notes);
        }
        output_write(copy, unit->counts);
    }
    return units.count;
}

int verb_snapshot(const struct arguments *arguments)
{
    const char *output = argument(arguments, OPTION_OUTPUT);
    struct inventory data = inventory_take(arguments, arguments->paths);
    inventory_require_data(&data);
    const char *folder = output_start_folder(output, "snapshot");
    size_t copies = copy_profiles(&data, folder);
    copies += copy_units(&data, folder);
    if (!copies)
        fail("nothing was written: no profile could be used; the warnings say why");
    output_publish_folder(output);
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
