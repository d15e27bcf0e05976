#include "tool/store/named_runs.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "format/hash.h"
#include "tool/system/writing.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    SPELT_CHARACTERS = 60,
    LABEL_BYTES = 1 << 20
};

/* A name may hold anything, so the folder has only a hint of it, and a hash. */
const char *named_run_prepare(const char *output, const char *name)
{
    char *hint = text_format("%.*s", SPELT_CHARACTERS, name);
    for (char *at = hint; *at; at++)
        if ((unsigned char)*at > 'z' || !isalnum((unsigned char)*at))
            *at = '_';
    const char *folder = text_format("%s/runs/%s-%012" PRIx64, output, hint,
                                     hash_bytes(0, name, strlen(name)) >> 16);
    cJSON *label = json_document();
    json_add_text(label, "name", name);
    write_result(path_join(folder, RUN_LABEL_NAME), text_bytes(cJSON_Print(label)));
    return folder;
}

const char *named_run_read(const char *label)
{
    struct bytes text;
    const cJSON *document =
        file_read(label, LABEL_BYTES, &text) ? json_parse((const char *)text.data) : NULL;
    return json_count_of(document, "version") == 1 && *json_text(document, "name")
               ? json_text(document, "name")
               : NULL;
}
