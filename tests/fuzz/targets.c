#include "targets.h"

#include "base/arena.h"
#include "base/unicode.h"
#include "binary/bytes.h"
#include "binary/dependencies.h"
#include "binary/macho.h"
#include "binary/proof.h"
#include "driver/command/classify.h"
#include "driver/command/inputs.h"
#include "driver/command/rust_link.h"
#include "driver/command/rustc.h"
#include "promises.h"
#include "report_inputs.h"
#include "tool/collect/llvm/counting.h"
#include "tool/collect/llvm/macro_arguments.h"
#include "tool/inspect/inspection.h"
#include "tool/model/decisions.h"
#include "tool/model/demangle.h"
#include "tool/model/markers.h"
#include "tool/read/covmap/digests.h"
#include "tool/read/gcov/gcda.h"
#include "tool/read/profraw/profile.h"
#include "tool/read/profraw/value_sites.h"
#include "tool/store/gcov/journals.h"

#include <stdlib.h>
#include <string.h>

static bool run_profile(struct bytes input)
{
    struct segments segments;
    if (profile_read(input, &segments))
        return false;
    for (size_t i = 0; i < segments.count; i++) {
        const struct segment *segment = &segments.items[i];
        require_inside(segment->content, input);
        require_inside(segment->counters, segment->content);
        require_inside(segment->names, segment->content);
        require(value_sites_compact(segment).size <= segment->content.size);
        for (size_t function = 0; function < segment_function_count(segment); function++)
            segment_function_ran(segment, function);
    }
    return true;
}

/* The checksum is put right first, or nothing behind it would ever be reached. */
static bool run_journal(struct bytes input)
{
    struct found_journal found = {0};
    struct journal *journal = &found.fold.journal;
    struct journal_header *header = malloc(input.size + !input.size);
    require(header != NULL);
    memcpy(header, input.data, input.size);
    if (input.size >= sizeof *header && pcc_journal_description_end(header) <= input.size &&
        header->counters <= input.size && header->counter_words <= input.size) {
        pcc_journal_lay_out(journal, header);
        header->checksum = pcc_journal_checksum(journal);
    }
    bool accepted = !pcc_journal_read(journal, header, input.size);
    uint32_t peak = accepted ? pcc_journal_peak(journal) : 0;
    for (uint32_t i = 0; accepted && i < header->unit_count; i++) {
        struct bytes counts = journal_counts(&found, i, journal->folded, peak);
        require(!gcda_check(&counts));
        require(strlen(journal->texts + journal->units[i].path) < input.size);
        if (journal->folded)
            pcc_journal_copy_unit(journal, i, journal->folded, journal->staged);
    }
    free(header);
    return accepted;
}

/* Two .gcda files and a .gcno, one after another. */
static bool run_gcov(struct bytes input)
{
    struct bytes rest = bytes_slice(input, 4, input.size - 4);
    size_t second = 4 + bytes_find(rest, "adcg");
    size_t third = bytes_find(input, "oncg");
    struct bytes one = bytes_slice(input, 0, second);
    struct bytes other = bytes_slice(input, second, third - second);
    if (gcda_check(&one))
        return false;
    size_t reached = 0;
    size_t total = 0;
    gcda_repair(&one, bytes_slice(input, third, input.size - third));
    gcda_tally_functions(one, &reached, &total);
    if (gcda_check(&other))
        return false;
    if (gcda_add(&one, other))
        require(!gcda_check(&one));
    return gcda_subtract(&one, other);
}

static bool run_binary(struct bytes input)
{
    struct object object = object_read(input);
    for (size_t i = 0; i < object.section_count; i++)
        require_inside(object.sections[i].content, input);
    require(object_symbols(&object).count <= input.size);
    object_dependencies(&object);
    struct bytes note = proof_find(&object);
    require(!note.size || proof_make(&object, note, false).size == note.size);
    return (input_traits(input, "/nowhere") != 0) | inspect_binary(&object).instrumented;
}

/* A call is left in each of the first regions, and a fork goes on with another. */
static void correct_at_regions(struct function_map *map, const uint64_t *counters,
                               enum language language)
{
    struct located_call calls[6];
    struct located_call *pointers[COUNT_OF(calls)];
    const struct mapped_file *main = &map->files[map->main];
    size_t count = main->count < COUNT_OF(calls) ? main->count : COUNT_OF(calls);
    for (size_t i = 0; i < count; i++) {
        calls[i] = (struct located_call){
            .place = main->regions[i].start, .is_running = i % 2, .count = i == 1 ? -1 : 1};
        pointers[i] = &calls[i];
    }
    struct source_lines text =
        source_lines_read(text_bytes("#define BOTH(x, y) ((x) && (y))\nint f(int a, int b) {\n"
                                     "while (BOTH(a,\nfor x in g(b) {\n)) b--; }"),
                          language);
    function_map_count(map, counters);
    regions_correct(map, pointers, count, &text);
    const struct source_lines **texts =
        (const struct source_lines **)arena_allocate(map->file_count, sizeof(void *));
    for (size_t i = 0; i < map->file_count; i++)
        texts[i] = &text;
    struct mapped_file more = macro_arguments_find(map, map->main, texts);
    struct line_sweep sweep = line_sweep_start(main, &text, &more);
    for (uint32_t line = 1; line <= LINE_OF(sweep.end) && sweep.count; line++)
        line_sweep_next(&sweep, line);
}

/* The sections of a mapping, or any file that has them. Every counter is 1 and every bit is set. */
static bool run_mapping(struct bytes input)
{
    enum {
        MOST_LINES = 100000, /* a longer function is slow, and no more telling */
        MOST_CORRECTED_COUNTERS = 64
    };
    static struct coverage coverage;
    static unsigned char bits[64];
    struct mapping mapping;
    struct names names;
    if (mapping_open(macho_slice(input, 0), &mapping) || mapping_read_functions(&mapping) ||
        !names_read(mapping.names, &names))
        return false;
    memset(bits, 0xff, sizeof bits);
    bool accepted = mapping.function_count;
    struct text_cache texts = {0};
    struct source_list sources = digests_read(&mapping.object);
    struct build build = build_open("", "", &sources);
    struct counting counting = counting_start(&coverage, &texts, &build);
    coverage.selection.wants_terms = true;
    counting.threads = input.size % 3;
    counting.has_raced = input.size % 2;
    for (size_t i = 0; i < mapping.function_count && accepted; i++) {
        struct function_map map;
        accepted = function_map_read(&mapping.functions[i], &map) && map.counter_count < MOST_LINES;
        for (size_t file = 0; accepted && file < map.file_count; file++)
            for (size_t at = 0; at < map.files[file].count; at++)
                accepted &= LINE_OF(map.files[file].regions[at].end) < MOST_LINES;
        uint64_t *counters = arena_allocate(accepted ? map.counter_count : 0, sizeof *counters);
        for (size_t at = 0; accepted && at < map.counter_count; at++)
            counters[at] = 1;
        if (accepted && map.counter_count < MOST_CORRECTED_COUNTERS)
            correct_at_regions(&map, counters, i % 2 ? LANGUAGE_RUST : LANGUAGE_C);
        accepted =
            accepted && counting_add(&counting, &mapping.functions[i], "f",
                                     (struct function_counts){
                                         counters, map.counter_count, {KEY_OF(bits), i % 2}});
    }
    counting_finish(&counting);
    build_close(&build);
    text_cache_free(&texts);
    for (size_t i = 0; i < coverage.count; i++) {
        source_settle(coverage.sources[i]);
        decisions_judge(coverage.sources[i]);
    }
    return accepted;
}

static bool run_source(struct bytes input)
{
    struct source_lines lines = source_lines_read(input, LANGUAGE_C);
    require(text_bytes(text_as_utf8(bytes_field(input, 0, input.size))).size <= 3 * input.size);
    demangle_definition(bytes_field(input, 0, input.size));
    markers_apply(&(struct source){.path = "fuzz"}, &lines, &(struct selection){0});
    return true;
}

static bool run_source_list(struct bytes input)
{
    struct source_list list;
    struct source_list again;
    if (!source_list_take(&input, &list) || !list.is_present)
        return false;
    struct bytes written = source_list_write(&list);
    require(source_list_take(&written, &again) && !written.size && again.count == list.count);
    return true;
}

static bool run_wide_text(struct bytes input)
{
    require(unicode_text(input).size <= 2 * input.size);
    return input.size >= 2 && unicode_from_utf16(input);
}

static bool run_response(struct bytes input)
{
    for (enum quoting quoting = QUOTING_GNU; quoting <= QUOTING_WINDOWS; quoting++) {
        struct list words = quote_split(bytes_field(input, 0, input.size), quoting);
        struct list again = quote_split(quote_join(words, quoting), quoting);
        require(words.count == again.count);
        for (size_t i = 0; i < words.count; i++)
            require(text_equal(words.items[i], again.items[i]));
    }
    return true;
}

/* A word on each line. */
static bool run_command(struct bytes input)
{
    char *text = bytes_field(input, 0, input.size);
    for (char *at = text; (at = strchr(at, '@'));)
        *at = '_'; /* so that no file is opened */
    struct list words = text_split(text, '\n');
    bool builds = false;
    for (enum syntax syntax = SYNTAX_GNU; syntax <= SYNTAX_CL; syntax++) {
        const char *error;
        struct command command = command_expand(words, QUOTING_GNU, &error);
        struct job job = classify(&command, syntax);
        require(job.options_end <= command.count && command_render(&command).count == words.count);
        for (size_t i = 0; i < job.backend_options.count; i++)
            require(job.backend_options.items[i].start < command.count &&
                    job.backend_options.items[i].count <=
                        command.count - job.backend_options.items[i].start);
        builds |= job.compiles || job.links;
    }
    return builds;
}

/* The same, for rustc and for its call of the linker. */
static bool run_rustc(struct bytes input)
{
    struct list words = text_split(bytes_field(input, 0, input.size), '\n');
    struct rust_job job = rust_classify(words);
    require(job.compiles || !job.links);
    rust_link_take(&words);
    return job.compiles;
}

const struct fuzz_target fuzz_targets[FUZZ_TARGET_COUNT] = {
    {"profile", run_profile},     {"journal", run_journal},   {"gcov", run_gcov},
    {"binary", run_binary},       {"response", run_response}, {"command", run_command},
    {"mapping", run_mapping},     {"source", run_source},     {"record", run_record},
    {"graph", run_graph},         {"diff", run_diff},         {"tracefile", run_tracefile},
    {"config", run_config},       {"rustc", run_rustc},       {"lexer", run_lexer},
    {"sources", run_source_list}, {"wide", run_wide_text},
};
