#include "tool/snapshot.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/counts.h"
#include "tool/modules.h"
#include "tool/notes.h"
#include "tool/output.h"
#include "tool/terminal.h"
#include "tool/units.h"
#include "tool/verbs.h"

#include <stdio.h>

#define CLEANED_NAME "cleaned.json"

enum {
    CLEANED_MAX_BYTES = 1 << 28
};

const char *snapshot_copy_of(const char *folder, const char *path)
{
    return text_format("%s/%s", folder, list_join(text_split(path, ':'), ""));
}

struct list snapshot_cleaned(const char *folder)
{
    struct list paths = {0};
    struct bytes text;
    const char *list = path_join(folder, CLEANED_NAME);
    if (file_status(list).kind == FILE_MISSING)
        return paths;
    const cJSON *document =
        file_read(list, CLEANED_MAX_BYTES, &text) ? json_parse((const char *)text.data) : NULL;
    if (!document)
        fail("%s is damaged; remove that snapshot, or take it again", list);
    for (const cJSON *item = json_first(document, "paths"); item; item = item->next)
        list_add(&paths, cJSON_IsString(item) ? item->valuestring : "");
    list_sort(&paths);
    return paths;
}

void snapshot_note_cleaned(const char *folder, struct list paths)
{
    if (!paths.count || !output_is_folder_of_kind(folder, "snapshot"))
        return;
    struct list known = snapshot_cleaned(folder);
    struct list all = {0};
    list_extend(&all, known);
    for (size_t i = 0; i < paths.count; i++)
        if (!list_search(known, paths.items[i]) &&
            file_status(snapshot_copy_of(folder, paths.items[i])).kind == FILE_REGULAR)
            list_add(&all, paths.items[i]);
    cJSON *document = json_document();
    json_add_list(document, "paths", all);
    if (all.count > known.count)
        output_publish(path_join(folder, CLEANED_NAME), text_bytes(cJSON_Print(document)));
}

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
        const char *copy = snapshot_copy_of(folder, unit->path);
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
    struct inventory data = inventory_take_data(arguments);
    const char *folder = output_start_folder(output, "snapshot");
    size_t copies = copy_profiles(&data, folder);
    copies += copy_units(&data, folder);
    if (!copies && data.skipped.count)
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
