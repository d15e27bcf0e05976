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

/* One raw profile for all of the module's, less the counts of `then`, which may be NULL.
 * Subtracting lines' counts would not do, because each is the highest of several regions'. */
static struct input write_sum(const struct module *now, const struct module *then)
{
    struct input input = {output_scratch("sum.profraw"), now->pieces[0].path};
    if (!now->sums || (then && !then->sums))
        fail("--since cannot subtract from %s: %s", input.origin,
             now->sample.version & PROFRAW_BYTE_COUNTERS ? "single-byte coverage has no counts"
                                                         : "a profile of its build is damaged");
    const struct segment *sum = &now->sample;
    for (size_t i = 0; i < sum->counters.size / 8; i++) {
        uint64_t after = now->sums[i];
        uint64_t before = then ? then->sums[i] : 0;
        /* Threads that race can set a counter back, so only a fall to nothing is telling. */
        if (before && !after)
            fail(COUNTS_WENT_DOWN, input.origin);
        bytes_store((void *)(sum->counters.data + 8 * i), after > before ? after - before : 0, 8,
                    sum->big_endian);
    }
    output_write(input.path, sum->content);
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
        if (then || module->sums)
            *ARENA_PUSH(inputs.items, inputs.count) = write_sum(module, then);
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
