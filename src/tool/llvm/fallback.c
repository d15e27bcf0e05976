#include "tool/llvm/fallback.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "tool/llvm/export.h"
#include "tool/llvm/indexing.h"
#include "tool/llvm/programs.h"
#include "tool/llvm/regions.h"
#include "tool/system/subprocess.h"
#include "tool/system/writing.h"

static struct input write_sum(const struct module *module)
{
    struct input input = {scratch_path("sum.profraw"), module->pieces[0].path};
    const struct segment *sum = &module->sample;
    size_t width = sum->version & PROFRAW_BYTE_COUNTERS ? 1 : 8;
    for (size_t i = 0; i < segment_counter_count(sum); i++)
        bytes_store((void *)(sum->counters.data + width * i),
                    width == 1 ? module->sums[i] - 1 : module->sums[i], width, sum->big_endian);
    write_file(input.path, sum->content);
    return input;
}

static char *export(struct list start, const char *options)
{
    struct list command = {0};
    list_extend(&command, start);
    list_add_words(&command, options);
    return subprocess_run(command).output.data;
}

static void correct_records(struct exported exported, struct list start)
{
    enum detail most = DETAIL_NONE;
    for (size_t i = 0; i < exported.count; i++) {
        enum detail detail = regions_screen(&exported.items[i]);
        most = detail > most ? detail : most;
    }
    if (most == DETAIL_NONE)
        return;
    cJSON *details = json_parse_apart(export(
        start, most == DETAIL_MACROS ? "-skip-functions" : "-skip-functions -skip-expansions"));
    if (!details)
        fail("%s did not give JSON", start.items[0]);
    for (const cJSON *file = json_first(json_first(details, "data"), "files"); file;
         file = file->next)
        for (struct source *record = exported.items; record < exported.items + exported.count;
             record++)
            if (text_equal(json_text(file, "filename"), record->path))
                record->corrections += regions_correct(record, file);
    json_free_apart(details);
}

bool fallback_collect(struct coverage *coverage, struct inventory *data,
                      const struct module *module, const char *binary)
{
    struct input sum = write_sum(module);
    const char *profile =
        indexing_merge(data, llvm_program("llvm-profdata", module->sample.format, module->major),
                       (struct inputs){&sum, 1});
    if (!profile)
        return false;
    struct list start = {0};
    list_add(&start, llvm_program("llvm-cov", module->sample.format, module->major));
    list_add(&start, "export");
    list_add(&start, text_format("-instr-profile=%s", profile));
    list_add(&start, path_absolute(binary));
    struct exported exported = export_read(export(start, "-format=lcov"));
    correct_records(exported, start);
    for (const struct source *record = exported.items; record < exported.items + exported.count;
         record++) {
        struct source *source =
            coverage_source(coverage, &(struct origin){"", record->path, binary,
                                                       file_status(binary).modified, OWN_SOURCE});
        for (enum item_kind kind = 0; source && kind < ITEM_KINDS; kind++)
            for (size_t i = 0; i < record->kinds[kind].count; i++)
                source_add(source, kind, record->kinds[kind].items[i]);
        if (source)
            source->corrections += record->corrections;
    }
    return true;
}
