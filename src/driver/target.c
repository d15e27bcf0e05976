/* Parsing the table would take most of a warm command's time, so its answers are cached. */
#include "driver/target.h"

#include "base/arena.h"
#include "base/json.h"
#include "base/process.h"
#include "driver/cache.h"
#include "driver/embedded.h"

static void look_up(struct facts *facts)
{
    const struct table *table = table_load();
    if (!triple_parse(table, facts->compiler.triple, &facts->triple))
        facts->triple = (struct triple){.parts[PART_OS] = "?", .normal = facts->compiler.triple};
    facts->row = triple_find_row(table, &facts->triple, facts->compiler.family);
}

static bool load(struct facts *facts, const char *path)
{
    struct bytes stored;
    const cJSON *entry = cache_load(path, &stored) ? json_parse((const char *)stored.data) : NULL;
    if (!entry)
        return false;
    struct row *row = arena_allocate(1, sizeof *row);
    row->format = (enum format)json_count_of(entry, "format");
    row->linker_style = (enum linker_style)json_count_of(entry, "linker_style");
    row->page_size = (unsigned long)json_count_of(entry, "page_size");
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        const cJSON *support = cJSON_GetObjectItem(entry, family_names[family]);
        row->support[family].mechanism = (enum mechanism)json_count_of(support, "mechanism");
        row->support[family].runtime = (enum runtime)json_count_of(support, "runtime");
        row->support[family].reason = json_text(support, "reason");
    }
    facts->row = row;
    facts->triple.normal = json_text(entry, "triple");
    return true;
}

static void store(const struct facts *facts, const char *path)
{
    const struct row *row = facts->row;
    cJSON *entry = json_object();
    json_add_text(entry, "triple", facts->triple.normal);
    json_add_count(entry, "format", row->format);
    json_add_count(entry, "linker_style", row->linker_style);
    json_add_count(entry, "page_size", row->page_size);
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        cJSON *support = cJSON_AddObjectToObject(entry, family_names[family]);
        json_add_count(support, "mechanism", row->support[family].mechanism);
        json_add_count(support, "runtime", row->support[family].runtime);
        json_add_text(support, "reason", row->support[family].reason);
    }
    cache_store(path, text_bytes(cJSON_PrintUnformatted(entry)));
}

void target_learn(struct facts *facts)
{
    const char *error = probe_compiler(&facts->compiler);
    if (error)
        fail("%s", error);
    if (process_variable("PROFCC_TARGETS")) {
        look_up(facts);
        return;
    }
    const char *path = cache_path(facts->compiler.key ^ embedded_digest, "target.json");
    if (load(facts, path))
        return;
    look_up(facts);
    store(facts, path);
}
