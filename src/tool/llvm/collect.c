/* Each module is merged and exported by itself. Together, functions that share a name, such as
 * two programs' `main`, would share their counts too. */
#include "tool/llvm/calls.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "format/profraw.h"
#include "tool/llvm/binaries.h"
#include "tool/llvm/export.h"
#include "tool/llvm/indexing.h"
#include "tool/llvm/programs.h"
#include "tool/llvm/regions.h"
#include "tool/system/subprocess.h"
#include "tool/system/writing.h"

/* One raw profile for all of the module's, less the counts of `then`, which may be NULL.
 * Subtracting lines' counts would not do, because each is the highest of several regions'. */
static struct input write_sum(const struct module *now, const struct module *then)
{
    struct input input = {scratch_path("sum.profraw"), now->pieces[0].path};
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
    write_file(input.path, sum->content);
    return input;
}

/* `sources` narrows the answer, if it has any. */
static char *export(struct list start, const char *options, struct list sources)
{
    struct list command = {0};
    list_extend(&command, start);
    list_add_words(&command, options);
    list_extend(&command, sources);
    return subprocess_run(command).output.data;
}

/* `paths` are those of the coverage's records, as llvm-cov spells them. */
static void correct_records(struct coverage *coverage, struct list start, struct list paths)
{
    bool with_macros = false;
    struct list needy = {0};
    bool can_narrow = true; /* llvm-cov ignores a source that it cannot find */
    for (size_t i = 0; i < paths.count; i++) {
        enum detail detail = regions_screen(&coverage->records[i]);
        with_macros |= detail == DETAIL_MACROS;
        if (detail != DETAIL_NONE) {
            list_add(&needy, paths.items[i]);
            can_narrow &= file_status(paths.items[i]).kind == FILE_REGULAR;
        }
    }
    if (!needy.count)
        return;
    cJSON *details = json_parse_apart(
        export(start, with_macros ? "-skip-functions" : "-skip-functions -skip-expansions",
               can_narrow ? needy : (struct list){0}));
    if (!details)
        fail("%s did not give JSON", start.items[0]);
    for (const cJSON *file = json_first(json_first(details, "data"), "files"); file;
         file = file->next) {
        const char *path = json_text(file, "filename");
        for (size_t i = 0; i < paths.count; i++)
            if (text_equal(path, paths.items[i]) && list_contains(needy, path))
                coverage->corrections += regions_correct(&coverage->records[i], file);
    }
    json_free_apart(details);
}

static void add_export(struct coverage *coverage, const struct module *module, const char *binary,
                       const char *profile)
{
    struct arena_mark mark = arena_mark();
    struct list start = {0};
    list_add(&start, llvm_program("llvm-cov", module->sample.format, module->major));
    list_add(&start, "export");
    list_add(&start, text_format("-instr-profile=%s", profile));
    list_add(&start, path_absolute(binary));
    correct_records(coverage, start,
                    export_read(coverage, export(start, "-format=lcov", (struct list){0}), binary));
    coverage_commit(coverage);
    arena_release(mark);
}

void llvm_collect(struct coverage *coverage, struct inventory *data, struct inventory *snapshot)
{
    struct modules modules = modules_read(data, data->profiles);
    struct modules earlier = modules_read_earlier(snapshot, modules);
    const char **binaries = binaries_find(data, modules);
    for (size_t i = 0; i < modules.count; i++) {
        const struct module *module = &modules.items[i];
        const struct module *then = modules_find(earlier, &module->sample);
        if (!binaries[i])
            continue;
        struct inputs inputs = {0};
        if (then || module->sums)
            *ARENA_PUSH(inputs.items, inputs.count) = write_sum(module, then);
        else
            indexing_add_module(&inputs, module);
        const char *profile = indexing_merge(
            data, llvm_program("llvm-profdata", module->sample.format, module->major), inputs);
        if (!profile)
            continue;
        add_export(coverage, module, binaries[i], profile);
        if (module->flags & (NOTE_THREADS_RACED | NOTE_PROCESSES_RACED))
            list_add(&coverage->raced, binaries[i]);
        coverage_add_runs(
            coverage, module->runs,
            !text_matches_any(path_program_name(binaries[i]), "*.so *.so.* *.dll *.dylib"));
    }
}
