#include "tool/collect/gcov/left_calls.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "format/calls.h"
#include "format/gcda_calls.h"
#include "tool/death/observe/code_sites.h"
#include "tool/death/record/recording.h"
#include "tool/source/brackets.h"

#include <string.h>

static bool is_of_build(const struct code_site *site, const char *build)
{
    struct buffer digits = {0};
    for (size_t i = 0; i < site->build_id.size && i < BUILD_DIGITS / 2; i++)
        buffer_add_format(&digits, "%02x", site->build_id.data[i]);
    return digits.size == BUILD_DIGITS && memcmp(buffer_text(&digits), build, BUILD_DIGITS) == 0;
}

/* Of a template's instances, the one whose counter lies nearest is preferred. */
static const struct noted_function *find_function(const struct notes *notes,
                                                  const struct code_site *site, size_t level,
                                                  uint32_t nearest)
{
    const struct position *position = &site->positions[level];
    const struct noted_function *best = NULL;
    uint64_t highest = 0;
    for (const struct noted_function *function = notes->functions;
         function < notes->functions + notes->count; function++) {
        uint64_t fit = placement_fitness(function, position->folder, position,
                                         level + 1 == site->count ? site->symbol : NULL);
        if (fit && (fit > highest || (fit == highest && function->identity == nearest))) {
            best = function;
            highest = fit;
        }
    }
    return best;
}

static void lose(struct left_calls *all, const struct notes *notes, struct gcda_call call)
{
    for (size_t i = 0; i < notes->count && notes->functions; i++)
        if (call.function == ANY_FUNCTION || call.function == notes->functions[i].identity)
            all[i].lost += magnitude(call.count);
}

/* The calls of one module in one unit. */
struct placing {
    struct coverage *coverage;
    const struct notes *notes;
    struct text_cache *texts;
    struct left_calls *all;
    const char *module;
};

static bool is_exec(const struct placing *placing, const struct position *position)
{
    struct origin origin = {.folder = position->folder,
                            .name = position->name,
                            .build = &(struct build){.path = placing->module}};
    uint64_t place = PLACE_AT(position->line, position->column);
    const struct source_lines *text =
        text_cache_lines(placing->texts, coverage_locate(placing->coverage, &origin));
    return text_matches_any(word_take(text, &place, UINT64_MAX),
                            "execl execl? execv execv? execvpe");
}

static void add_site(const struct placing *placing, const struct code_site *site,
                     struct gcda_call call)
{
    const struct notes *notes = placing->notes;
    enum call_kind kind = call.key % (1 << CALL_KIND_BITS);
    struct unfinished unfinished = {site, call.count};
    for (size_t level = kind == CALL_CAUGHT; level < site->count; level++) {
        const struct position *position = &site->positions[level];
        const struct noted_function *function = find_function(notes, site, level, call.function);
        const char *file = function ? placement_file(function, position) : NULL;
        if (!position->line)
            lose(placing->all, notes, call);
        /* The link has inlined it from another unit, whose file does not have the call. */
        if (!function && site->count > 1 &&
            text_matches_any(position->name, "*.c *.cc *.cpp *.cxx"))
            coverage_add_unfollowed(placing->coverage, placing->module);
        if (!file)
            continue;
        struct left_calls *own = &placing->all[function - notes->functions];
        struct unfinished_calls *list = kind >= CALL_LANDED ? &own->unless_caught : &own->certain;
        if (kind == CALL_LANDED && site->count == 1)
            list = &own->landed;
        struct unfinished_call placed = recording_call(&unfinished, level);
        placed.name = file;
        if (!level && is_exec(placing, position))
            placed.symbol = EXEC_SYMBOL;
        *ARENA_PUSH(list->items, list->count) = placed;
    }
}

/* A module that has been moved is looked for by its name. */
static const char *find_module(const struct coverage *coverage, struct list built_files,
                               const char *path)
{
    const char *moved = path_map_apply(&coverage->selection.path_map, path);
    if (moved || file_status(path).kind != FILE_MISSING)
        return moved ? moved : path;
    for (size_t i = 0; i < built_files.count; i++)
        if (text_equal(path_base(built_files.items[i]), path_base(path)))
            return built_files.items[i];
    return path;
}

static void add_module(const struct placing *placing, const struct gcda_calls *calls)
{
    if (calls->has_gaps)
        coverage_add_unfollowed(placing->coverage, placing->module);
    for (size_t i = 0; i < calls->count; i++) {
        struct gcda_call call = pcc_gcda_call(calls, i);
        /* A second return without the jump that caused it would hide the function's entry. */
        if (calls->has_gaps && call.count < 0)
            continue;
        const struct code_site *site =
            call.key && call.count ? code_site_of_call(placing->module, call.key) : NULL;
        if (site && site->count && is_of_build(site, calls->build))
            add_site(placing, site, call);
        else if (call.key % (1 << CALL_KIND_BITS) != CALL_CAUGHT)
            lose(placing->all, placing->notes, call);
    }
}

struct left_calls *left_calls_of_unit(struct coverage *coverage, const struct notes *notes,
                                      const struct unit_files *files)
{
    struct left_calls *all = NULL;
    struct gcov_reader reader;
    if (!gcov_is_clang(notes->version) ||
        !pcc_gcov_open(&reader, GCDA_MAGIC, files->counts.data, files->counts.size))
        return NULL;
    for (struct gcov_record record; pcc_gcov_next(&reader, &record);) {
        struct gcda_calls calls;
        if (!pcc_gcda_calls_read(&record, &calls))
            continue;
        if (!all)
            all = arena_allocate(notes->count, sizeof *all);
        add_module(&(struct placing){coverage, notes, files->texts, all,
                                     find_module(coverage, files->built_files, calls.module)},
                   &calls);
    }
    return all;
}
