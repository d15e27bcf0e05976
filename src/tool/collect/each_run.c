#include "tool/collect/each_run.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "tool/store/named_runs.h"

#include <string.h>

enum {
    MOST_KEPT_BYTES = 256 << 20
};

/* A whole name follows a folder, or the word that has its size. */
static bool may_name(struct bytes gcno, const char *name)
{
    size_t zero_before = bytes_start_with(gcno, "gcno") ? 2 : 1; /* by the byte order */
    for (size_t at; (at = bytes_find(gcno, name)) < gcno.size;
         gcno = bytes_slice(gcno, at + 1, gcno.size - at - 1))
        if (at < 2 || strchr("/\\", gcno.data[at - 1]) || !gcno.data[at - zero_before])
            return true;
    return false;
}

/* The names of the .gcda files whose .gcno has one of those sources, so that no other is opened. */
static struct map units_with(struct list gcno_files, struct list sources)
{
    struct map names = {0};
    for (size_t i = 0; i < gcno_files.count; i++) {
        const char *name = path_base(gcno_files.items[i]);
        struct bytes file = {0};
        bool is_wanted = !file_map(gcno_files.items[i], &file);
        for (size_t at = 0; at < sources.count && !is_wanted; at++)
            is_wanted = may_name(file, path_base(sources.items[at]));
        void **place = map_place(
            &names, (struct bytes){(const unsigned char *)name, strlen(name) - strlen("gcno")});
        if (is_wanted || !*place)
            *place = is_wanted ? UNIT_WANTED : UNIT_UNWANTED;
        file_unmap(file);
    }
    return names;
}

/* A run's folder has no binaries, which are where the search of all the data has found them. */
static void visit_run(struct inventory *data, const struct data_options *options, const char *label,
                      const struct run_visit *visit, struct kept_modules *kept)
{
    const char *name = named_run_read(label);
    const char *folder = path_folder(label);
    if (!name) {
        inventory_skip(data, label, "it is damaged, or from a later version of profcc");
        return;
    }
    struct inventory own = inventory_take(options, (struct list){&folder, 1});
    struct report_data report = {.data = &own,
                                 .snapshot = &(struct inventory){.options = options},
                                 .coverage.selection = visit->selection,
                                 .texts = visit->texts,
                                 .kept = kept};
    own.built_files = data->built_files;
    own.other_gcno_files = data->gcno_files;
    own.silent = true;
    collect(&report);
    for (size_t i = 0; i < report.coverage.count; i++)
        source_settle(report.coverage.sources[i]);
    for (size_t i = 0; i < own.skipped.count && options->units; i++)
        inventory_skip(data, own.skipped.items[i].path, own.skipped.items[i].reason);
    visit->visit(visit->context, name, &report.coverage, inventory_missing_count(&own) != 0);
    coverage_free(&report.coverage);
}

void each_run_visit(struct inventory *data, struct run_visit visit)
{
    struct data_options options = *data->options;
    struct map units =
        units_with(visit.selection.only_paths.count ? data->gcno_files : (struct list){0},
                   visit.selection.only_paths);
    struct kept_modules kept = {0};
    struct arena_mark start = arena_mark();
    options.units = options.stops_at_runs ? &units : NULL;
    options.stops_at_runs = false;
    options.names = (struct list){0};
    visit.selection.wants_only_hits = true;
    visit.selection.wants_terms = false;
    for (size_t i = 0; i < data->run_labels.count; i++) {
        struct arena_mark mark = arena_mark();
        size_t bytes = kept.bytes;
        visit_run(data, &options, data->run_labels.items[i], &visit, &kept);
        if (kept.bytes == bytes)
            arena_release(mark);
        if (kept.bytes > MOST_KEPT_BYTES || i + 1 == data->run_labels.count) {
            collect_llvm_forget(&kept);
            arena_release(start);
        }
    }
    map_free(&units);
}
