#include "tool/store/gcov/snapshot.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "tool/read/gcov/gcda.h"
#include "tool/store/gcov/gcno.h"
#include "tool/store/gcov/units.h"
#include "tool/store/saved.h"
#include "tool/system/writing.h"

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

void snapshot_record_cleaned(const char *folder, struct list paths)
{
    if (!paths.count || !saved_is_of_kind(folder, "snapshot"))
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
        write_result(path_join(folder, CLEANED_NAME), text_bytes(cJSON_Print(document)));
}

/* With its .gcno, a copy can be read after the object has been rebuilt. */
size_t gcov_snapshot(struct inventory *data, const char *folder, bool *live)
{
    struct units units = units_read(data);
    for (size_t i = 0; i < units.count; i++) {
        struct unit *unit = &units.items[i];
        const char *copy = snapshot_copy_of(folder, unit->path);
        const char *gcno_path = gcno_find(data, unit->path, gcda_header(unit->counts).stamp);
        struct bytes gcno;
        *live |= unit->runs.live != 0;
        if (gcno_path && file_map(gcno_path, &gcno)) {
            gcda_repair(&unit->counts, gcno);
            write_file(gcno_beside(copy), gcno);
            file_unmap(gcno);
        }
        write_file(copy, unit->counts);
    }
    return units.count;
}
