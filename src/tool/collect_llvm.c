/* Each module is merged and exported by itself. Together, functions that share a name, such as
 * two programs' `main`, would share their counts too. */
#include "tool/collect.h"

#include "base/arena.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "format/profraw.h"
#include "tool/binaries.h"
#include "tool/helpers.h"
#include "tool/indexing.h"
#include "tool/lcov.h"
#include "tool/output.h"
#include "tool/regions.h"

static uint64_t *sum_counters(const struct module *module)
{
    size_t count = module->sample.counters.size / 8;
    uint64_t *sums = arena_allocate(count, sizeof *sums);
    for (size_t piece = 0; piece < module->piece_count; piece++) {
        struct arena_mark mark = arena_mark();
        struct segment segment = module_load(module, &module->pieces[piece]);
        for (size_t i = 0; i < count; i++)
            sums[i] += bytes_number(segment.counters, 8 * i, 8, segment.big_endian);
        arena_release(mark);
    }
    return sums;
}

/* A raw profile of what has been counted since. Subtracting lines' counts would not do, because
 * each is the highest of several regions'. */
static struct input write_growth(const struct module *now, const struct module *then)
{
    struct input input = {output_scratch("since.profraw"), now->pieces[0].path};
    if (now->sample.version & PROFRAW_BYTE_COUNTERS)
        fail("--since needs counts, and %s has single-byte coverage, which only marks",
             input.origin);
    struct segment growth = module_load(now, &now->pieces[0]);
    const uint64_t *after = sum_counters(now);
    const uint64_t *before = sum_counters(then);
    for (size_t i = 0; i < growth.counters.size / 8; i++) {
        /* Threads that race can set a counter back, so only a function's absence is telling. */
        if (before[i] && !after[i])
            fail(COUNTS_WENT_DOWN, input.origin);
        bytes_store((void *)(growth.counters.data + 8 * i),
                    after[i] > before[i] ? after[i] - before[i] : 0, 8, growth.big_endian);
    }
    output_write(input.path, growth.content);
    return input;
}

static char *export(const struct module *module, const char *binary, const char *profile,
                    const char *options)
{
    struct list command = {0};
    list_add(&command, helper_for_clang("llvm-cov", module->sample.format, module->major));
    list_add_words(&command, text_format("export %s", options));
    list_add(&command, text_format("-instr-profile=%s", profile));
    list_add(&command, path_absolute(binary));
    return helper_run(command).output.data;
}

static void add_export(struct coverage *coverage, const struct module *module, const char *binary,
                       const char *profile)
{
    size_t first = coverage->count;
    struct list paths = lcov_read(coverage, export(module, binary, profile, "-format=lcov"));
    cJSON *details = NULL;
    for (size_t i = 0; i < paths.count; i++) {
        struct source *source = &coverage->sources[first + i];
        if (!regions_are_needed(source))
            continue;
        if (!details)
            details = json_parse_apart(export(module, binary, profile, "-skip-functions"));
        if (!details)
            fail("llvm-cov did not give JSON for %s", binary);
        for (const cJSON *file = json_first(json_first(details, "data"), "files"); file;
             file = file->next)
            if (text_equal(json_text(file, "filename"), paths.items[i]))
                coverage->corrections += regions_correct(source, file);
    }
    json_free_apart(details);
}

void collect_llvm(struct coverage *coverage, struct inventory *data, struct inventory *snapshot)
{
    struct modules modules = modules_read(data, data->profiles);
    struct modules earlier = modules_read(snapshot, snapshot->profiles);
    const char **binaries = binaries_find(data, modules);
    for (size_t i = 0; i < modules.count; i++) {
        const struct module *module = &modules.items[i];
        const struct module *then = modules_find(earlier, &module->sample);
        if (!binaries[i])
            continue;
        if (then && module->runs.all < then->runs.all)
            fail(COUNTS_WENT_DOWN, module->pieces[0].path);
        struct inputs inputs = {0};
        if (then)
            *ARENA_PUSH(inputs.items, inputs.count) = write_growth(module, then);
        else
            indexing_add_module(&inputs, module);
        const char *profile = indexing_merge(
            data, helper_for_clang("llvm-profdata", module->sample.format, module->major), inputs);
        if (!profile)
            continue;
        add_export(coverage, module, binaries[i], profile);
        coverage_add_runs(
            coverage, module->runs,
            !text_matches_any(path_program_name(binaries[i]), "*.so *.so.* *.dll *.dylib"));
    }
}
