/* Parsing the table would take most of a warm command's time, so its answers are cached. */
#include "driver/target.h"

#include "base/arena.h"
#include "base/process.h"
#include "driver/cache.h"
#include "driver/embedded.h"

#include <stdlib.h>

static void look_up(struct facts *facts)
{
    const struct table *table = table_load();
    if (!triple_parse(table, facts->compiler.triple, &facts->triple))
        facts->triple = (struct triple){.parts[PART_OS] = "?", .normal = facts->compiler.triple};
    facts->row = triple_find_row(table, &facts->triple, facts->compiler.family);
}

/* The words of a cache entry: those of the row, then those of each compiler family. */
enum {
    TRIPLE,
    FORMAT,
    LINKER_STYLE,
    PAGE,
    ROW_WORDS
};
enum {
    MECHANISM,
    RUNTIME,
    REASON,
    FAMILY_WORDS
};

static bool load(struct facts *facts, const char *path)
{
    struct list entry = cache_load_words(path);
    if (entry.count != ROW_WORDS + FAMILY_COUNT * FAMILY_WORDS)
        return false;
    struct row *row = arena_allocate(1, sizeof *row);
    row->format = (enum format)strtoul(entry.items[FORMAT], NULL, 10);
    row->linker_style = (enum linker_style)strtoul(entry.items[LINKER_STYLE], NULL, 10);
    row->page_size = strtoul(entry.items[PAGE], NULL, 10);
    for (size_t family = 0; family < FAMILY_COUNT; family++) {
        const char **words = entry.items + ROW_WORDS + family * FAMILY_WORDS;
        row->support[family].mechanism = (enum mechanism)strtoul(words[MECHANISM], NULL, 10);
        row->support[family].runtime = (enum runtime)strtoul(words[RUNTIME], NULL, 10);
        row->support[family].reason = words[REASON];
    }
    facts->row = row;
    facts->triple.normal = entry.items[TRIPLE];
    return true;
}

static void store(const struct facts *facts, const char *path)
{
    const struct row *row = facts->row;
    const char *entry[ROW_WORDS + FAMILY_COUNT * FAMILY_WORDS] = {
        [TRIPLE] = facts->triple.normal,
        [FORMAT] = text_format("%d", (int)row->format),
        [LINKER_STYLE] = text_format("%d", (int)row->linker_style),
        [PAGE] = text_format("%lu", row->page_size)};
    for (size_t family = 0; family < FAMILY_COUNT; family++) {
        const struct support *support = &row->support[family];
        const char **words = entry + ROW_WORDS + family * FAMILY_WORDS;
        words[MECHANISM] = text_format("%d", (int)support->mechanism);
        words[RUNTIME] = text_format("%d", (int)support->runtime);
        words[REASON] = support->reason ? support->reason : "";
    }
    cache_store_words(path, (struct list){entry, COUNT_OF(entry)});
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
    const char *path = cache_path(facts->compiler.key ^ embedded_digest, "target");
    if (load(facts, path))
        return;
    look_up(facts);
    store(facts, path);
}
