/* Parsing the table would take most of a warm command's time, so its answers are cached. */
#include "driver/target/target.h"

#include "base/arena.h"
#include "base/process.h"
#include "driver/storage/cache.h"
#include "driver/storage/embedded.h"

#include <stdlib.h>

static struct target look_up(const struct compiler *compiler)
{
    struct target target;
    const struct table *table = table_load();
    if (!triple_parse(table, compiler->triple, &target.triple))
        target.triple = (struct triple){.parts[PART_OS] = "?", .normal = compiler->triple};
    struct row *row = arena_allocate(1, sizeof *row);
    *row = *triple_find_row(table, &target.triple, compiler->family);
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        row->support[family] = triple_find_row(table, &target.triple, family)->support[family];
    target.row = row;
    return target;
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
    THREADS,
    FAMILY_WORDS
};

static bool load(struct target *target, const char *path)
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
        row->support[family].threads = (enum threading)strtoul(words[THREADS], NULL, 10);
        row->support[family].reason = words[REASON];
    }
    target->row = row;
    target->triple.normal = entry.items[TRIPLE];
    return true;
}

static void store(const struct target *target, const char *path)
{
    const struct row *row = target->row;
    const char *entry[ROW_WORDS + FAMILY_COUNT * FAMILY_WORDS] = {
        [TRIPLE] = target->triple.normal,
        [FORMAT] = text_format("%d", (int)row->format),
        [LINKER_STYLE] = text_format("%d", (int)row->linker_style),
        [PAGE] = text_format("%lu", row->page_size)};
    for (size_t family = 0; family < FAMILY_COUNT; family++) {
        const struct support *support = &row->support[family];
        const char **words = entry + ROW_WORDS + family * FAMILY_WORDS;
        words[MECHANISM] = text_format("%d", (int)support->mechanism);
        words[RUNTIME] = text_format("%d", (int)support->runtime);
        words[THREADS] = text_format("%d", (int)support->threads);
        words[REASON] = support->reason ? support->reason : "";
    }
    cache_store_words(path, (struct list){entry, COUNT_OF(entry)});
}

struct target target_learn(struct compiler *compiler)
{
    const char *error = compiler->family == FAMILY_RUSTC ? NULL : probe_compiler(compiler);
    if (error)
        fail("%s", error);
    if (process_variable("PROFCC_TARGETS"))
        return look_up(compiler);
    const char *path = cache_path(compiler->key ^ embedded_digest, "target");
    struct target target = {0};
    if (!load(&target, path)) {
        target = look_up(compiler);
        store(&target, path);
    }
    return target;
}
