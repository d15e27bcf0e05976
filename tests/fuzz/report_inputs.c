#include "report_inputs.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "binary/gcno.h"
#include "promises.h"
#include "tool/cli/config.h"
#include "tool/cli/verbs.h"
#include "tool/collect/gcov/unit_counts.h"
#include "tool/death/correct/rust_loops.h"
#include "tool/death/record/placement.h"
#include "tool/death/record/record_text.h"
#include "tool/model/diff.h"
#include "tool/model/optimised.h"
#include "tool/model/patching.h"
#include "tool/model/uncounted.h"
#include "tool/read/gcov/gcda.h"
#include "tool/read/lcov/tracefile.h"
#include "tool/source/brackets.h"
#include "tool/source/conditionals.h"
#include "tool/source/definitions.h"
#include "tool/source/expressions.h"
#include "tool/source/statements.h"
#include "tool/source/syntax.h"

enum {
    MOST_INVENTED = 12
};

/* What has been read can be printed and read again, and is then printed the same. */
bool run_record(struct bytes input)
{
    struct record record = {0};
    struct record again = {0};
    bool accepted = !record_parse(&record, input);
    const char *lines = bytes_field(record_print(&record), 0, record_print(&record).size);
    if (accepted && !record_parse(&again, text_bytes(text_format(
                                              "%s%s", record_first_line(text_bytes("id")), lines))))
        require(again.count == record.count);
    record_close(&record);
    record_close(&again);
    return accepted;
}

/* Calls and forks on a few lines of each function, and a repair of its first counter. */
static void invent_deaths(struct corrections *corrections, struct bytes gcno)
{
    struct notes notes;
    notes_read(gcno, &notes);
    for (size_t i = 0; i < notes.count && i < MOST_INVENTED; i++) {
        struct function_id id = {notes.functions[i].identity, notes.functions[i].checksums[0]};
        struct flow_graph graph;
        uint64_t *counters = flow_graph_read(&graph, &notes.functions[i])
                                 ? flow_graph_counters(&graph, &notes.functions[i].arcs)
                                 : NULL;
        int64_t *flow = counters ? flow_graph_solve(&graph, counters) : NULL;
        struct unfinished_calls calls = {0};
        for (size_t at = i % 3; flow && at < graph.places.count && at < MOST_INVENTED; at += 3) {
            const struct block_line *place = &graph.places.items[at];
            struct unfinished_call call = {at % 4 ? 1 : -1, "",           place->file,
                                           place->line,     .symbol = "", .is_running = at % 2,
                                           .function = id};
            *ARENA_PUSH(calls.items, calls.count) = call;
            call.block_line = (uint32_t)at + 1;
            record_add_call(&corrections->index, &corrections->sum, call);
        }
        if (flow)
            calls = placement_find(&graph, flow, calls);
        for (size_t at = 0; at < calls.count; at++)
            require(calls.items[at].block_line - 1 < graph.places.count);
        record_add_repair(&corrections->index, &corrections->sum,
                          (struct counter_repair){1, id, 0});
    }
    corrections_close(corrections);
}

/* A .gcda and its .gcno, one after the other, are solved and corrected. */
bool run_graph(struct bytes input)
{
    struct coverage coverage = {0};
    struct corrections corrections = {0};
    struct text_cache texts = {0};
    size_t second = bytes_find(input, "oncg");
    struct unit_files unit = {.gcno = "/fuzz.gcno",
                              .notes = bytes_slice(input, second, input.size - second),
                              .counts = bytes_slice(input, 0, second),
                              .is_unsteady = true,
                              .has_raced = input.size % 2,
                              .corrections = &corrections,
                              .texts = &texts};
    if (unit.counts.size && gcda_check(&unit.counts))
        return false;
    invent_deaths(&corrections, unit.notes);
    bool accepted = !unit_counts_add(&coverage, &unit);
    require(accepted || !coverage.count);
    coverage_free(&coverage);
    text_cache_free(&texts);
    return accepted;
}

static void read_structure(const struct source_lines *lines)
{
    bool *flags = arena_allocate(lines->count + 2, sizeof *flags);
    struct definitions found = definitions_find(lines, conditionals_in_doubt(lines, flags));
    for (const struct definition *one = found.items; one < found.items + found.count; one++)
        require(one->body < one->end && LINE_OF(one->end) <= lines->count);
    for (uint32_t line = 1, last = 0; line <= lines->count;
         line = (line > last ? line : last) + 1) {
        found = definitions_find_methods(lines, NULL, line, &last);
        require(!found.count || LINE_OF(found.items[found.count - 1].end) <= last);
    }
    struct written_decisions decisions =
        expressions_find_decisions(lines, 1, (uint32_t)lines->count);
    for (size_t i = 0; i < decisions.count; i++)
        for (size_t at = 0; at < decisions.items[i].count; at++)
            for (int side = 0; side < 2; side++) {
                int next = decisions.items[i].conditions[at].next[side];
                require(next < 0 || ((size_t)next > at && (size_t)next < decisions.items[i].count));
            }
    for (uint32_t line = 1; line <= lines->count; line++)
        syntax_classify(&lines->items[line], lines->language,
                        arena_allocate(lines->items[line].text.size, 1));
}

/* As one optimised function, whose lines have run or not by their lengths. */
static void judge_lines(const struct source_lines *lines)
{
    struct source source = {.path = "a.cc", .is_optimised = true, .may_be_inlined = true};
    source_add_function(&source, (struct function){.line = 1,
                                                   .end_line = (uint32_t)lines->count,
                                                   .count = lines->count % 2,
                                                   .producer = PRODUCER_CLANG,
                                                   .name = "f"});
    for (uint32_t line = 1; line <= lines->count; line++) {
        size_t length = lines->items[line].text.size;
        source_add_line(&source, (struct line){.line = line, .count = length % 2});
        if (length % 3)
            source_add_branch(&source, (struct branch){.line = line, .count = length % 3 - 1});
        require(bracket_open_at(lines, PLACE_AT(line, 1), PLACE_AT(line - 1, 1)) <
                PLACE_AT(line, 1));
        statement_is_conditional(lines, line, line + 2);
    }
    source_settle(&source);
    uncounted_add(&source, lines);
    optimised_doubt(&source, lines);
    for (size_t i = 0; i < source.lines.count; i++)
        require(!source.lines.items[i].count || !source.lines.items[i].is_uncertain);
    source_empty(&source);
}

/* In each language, the lexer only blanks bytes out, and the lines are parts of the text. */
bool run_lexer(struct bytes input)
{
    for (enum language language = LANGUAGE_OTHER; language <= LANGUAGE_RUST; language++) {
        struct bytes code = lexer_code(input, language);
        require(code.size == input.size);
        for (size_t i = 0; i < code.size; i++)
            require(code.data[i] == input.data[i] || code.data[i] == CODE_BLANK ||
                    code.data[i] == CODE_LITERAL);
        struct source_lines lines = source_lines_read(input, language);
        read_structure(&lines);
        judge_lines(&lines);
        require(LINE_OF(statement_end(&lines, PLACE_AT(1, 1))) <= lines.count);
        require(rust_loops_find(&lines, PLACE_AT(1, 1), UINT64_MAX).count <= input.size);
        for (uint32_t line = 1; line <= lines.count; line++) {
            require_inside(lines.items[line].text, input);
            require(bracket_closing_call(&lines, PLACE_AT(line, 1)) >= PLACE_AT(line, 1));
            require(bracket_after_arguments(&lines, PLACE_AT(line, 2)) >= PLACE_AT(line, 2));
        }
    }
    return true;
}

/* The file that it changes follows a form feed. */
bool run_diff(struct bytes input)
{
    struct diff diff = {0};
    size_t end = bytes_find(input, "\f");
    if (diff_read(bytes_slice(input, 0, end), &diff))
        return false;
    for (const struct changed_file *file = diff.files; file < diff.files + diff.count; file++) {
        struct bytes versions[2];
        for (size_t i = 0; i < file->count; i++)
            require(file->lines[i] >= 1 && file->lines[i] <= DIFF_LAST_LINE);
        if (patching_versions(bytes_slice(input, end + 1, input.size - end - 1), file, versions))
            require(versions[0].size <= 2 * input.size && versions[1].size <= 2 * input.size);
    }
    return true;
}

bool run_tracefile(struct bytes input)
{
    struct coverage coverage = {0};
    bool accepted = !tracefile_add(&coverage, "/fuzz.info", input);
    require(accepted || !coverage.count);
    coverage_free(&coverage);
    return accepted;
}

bool run_config(struct bytes input)
{
    struct arguments arguments = {.verb = "report"};
    if (config_add(&arguments, REPORT_OPTIONS, "fuzz", input))
        return false;
    for (enum data_option option = 0; option < OPTION_COUNT; option++)
        require(!argument(&arguments, option) || !option_takes_value(option) ||
                !option_check(option, argument(&arguments, option)));
    return true;
}
