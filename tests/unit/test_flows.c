/* Reading, solving and correcting, on the files that gcc 12 would write for this function:
 *
 *     1  int f(int x) {
 *     2      if (x)
 *     3          g();
 *     4      return 0;
 *     5  }
 */
#include "unit.h"

#include "binary/bytes.h"
#include "binary/gcno.h"
#include "format/flow.h"
#include "tool/collect/gcov/unit_counts.h"
#include "tool/death/record/placement.h"
#include "tool/read/gcov/gcda.h"

#include <string.h>

#define GCC_12 0x4232322aU
#define FUNCTION {7, 8}
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4

struct writer {
    struct buffer file;
    bool big_endian;
};

static void put_words(struct writer *writer, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_add_zeros(&writer->file, 4);
        bytes_store(writer->file.data + writer->file.size - 4, words[i], 4, writer->big_endian);
    }
}

static void put_text(struct writer *writer, const char *text)
{
    put_words(writer, WORDS((uint32_t)strlen(text) + 1));
    buffer_add(&writer->file, text, strlen(text) + 1);
}

static void put_record(struct writer *writer, uint32_t tag, const uint32_t *words, size_t count)
{
    put_words(writer, WORDS(tag, 4 * (uint32_t)count));
    put_words(writer, words, count);
}

static void put_lines(struct writer *writer, uint32_t block, const uint32_t *lines, size_t count)
{
    put_words(writer, WORDS(TAG_LINES, 27 + 4 * (uint32_t)count, block, 0));
    put_text(writer, "/p/a.c");
    put_words(writer, lines, count);
    put_words(writer, WORDS(0, 0));
}

/* Block 2 has the condition, 3 the call, and 4 and 5 the return. */
static struct bytes make_notes(uint32_t version, bool big_endian, size_t *first_lines_end)
{
    struct writer writer = {.big_endian = big_endian};
    put_words(&writer, WORDS(GCNO_MAGIC, version, 1, 0));
    put_text(&writer, "/p");
    put_words(&writer, WORDS(1, TAG_FUNCTION, 49, 7, 8, 9));
    put_text(&writer, "f");
    put_words(&writer, WORDS(0));
    put_text(&writer, "/p/a.c");
    put_words(&writer, WORDS(1, 5, 5, 1));
    put_record(&writer, TAG_BLOCKS, WORDS(6));
    put_record(&writer, TAG_ARCS, WORDS(0, 2, ARC_DERIVED));
    put_record(&writer, TAG_ARCS, WORDS(2, 3, ARC_FALLS_THROUGH, 4, 0));
    put_record(&writer, TAG_ARCS, WORDS(3, 4, ARC_FALLS_THROUGH, 1, ARC_DERIVED | ARC_FAKE));
    put_record(&writer, TAG_ARCS, WORDS(4, 5, ARC_DERIVED));
    put_record(&writer, TAG_ARCS, WORDS(5, 1, ARC_DERIVED));
    put_lines(&writer, 2, WORDS(1, 2));
    *first_lines_end = writer.file.size;
    put_lines(&writer, 3, WORDS(3));
    put_lines(&writer, 4, WORDS(4));
    put_lines(&writer, 5, WORDS(4));
    return buffer_bytes(&writer.file);
}

static struct bytes whole_notes(void)
{
    return make_notes(GCC_12, false, &(size_t){0});
}

/* How often the condition was true and false, and how often the call returned. */
static struct bytes make_counts(uint32_t checksum, const uint32_t counters[3])
{
    struct writer writer = {0};
    put_words(&writer, WORDS(GCDA_MAGIC, GCC_12, 1, 0));
    put_record(&writer, TAG_SUMMARY, WORDS(1, 0));
    put_record(&writer, TAG_FUNCTION, WORDS(7, checksum, 9));
    put_record(&writer, gcov_counters_tag(KIND_ARCS),
               WORDS(counters[0], 0, counters[1], 0, counters[2], 0));
    put_words(&writer, WORDS(0));
    struct bytes counts = buffer_bytes(&writer.file);
    ck_assert_ptr_null(gcda_check(&counts));
    return counts;
}

/* The calls, the lines and the branches; or the problem. */
static const char *describe(struct bytes notes, struct bytes counts,
                            struct corrections *corrections)
{
    static struct text_cache texts;
    struct coverage coverage = {0};
    const char *problem = unit_counts_add(
        &coverage, &(struct unit_files){"/p/a.gcno", notes, counts, .corrections = corrections,
                                        .texts = &texts});
    struct buffer text = {0};
    if (!problem) {
        struct source *source = coverage.sources[0];
        source_settle(source);
        for (enum measure measure = MEASURE_LINES; measure <= MEASURE_BRANCHES; measure++) {
            struct rows rows = source_rows(source, measure);
            for (size_t i = 0; i < rows.count; i++)
                buffer_add_format(&text, "%s%d",
                                  i         ? " "
                                  : measure ? "; "
                                            : "",
                                  (int)*row_count(rows, i));
        }
    }
    coverage_free(&coverage);
    return problem ? problem : buffer_text(&text);
}

static const struct {
    uint32_t counters[3];
    struct unfinished_call call;
    struct counter_repair repair;
    struct adjustment adjustment;
    const char *counts; /* of the lines; of the function; of the branches */
    uint64_t unplaced;
} runs[] = {
    {{3, 2, 3}, .counts = "5 5 3 5; 5; 3 2"},
    {{3, 2, 2}, {1, .block_line = 3}, .counts = "5 5 3 4; 5; 3 2"},
    {{3, 2, 3}, {1, .block_line = 2}, .counts = "6 6 3 5; 6; 3 2"},
    {{0, 0, 0}, {2, .block_line = 1}, .counts = "2 0 0 0; 2; 0 0"},
    {{4, 2, 3}, {1, .block_line = 2}, {1, FUNCTION, 0}, .counts = "6 6 3 5; 6; 3 2"},
    {{3, 2, 3}, {2, .block_line = 9}, .counts = "5 5 3 5; 5; 3 2", .unplaced = 2},
    {{3, 2, 3}, .adjustment = {-1, "", "/p/a.c", 4, 0, 0}, .counts = "5 5 3 4; 5; 3 2"},
    {{3, 2, 3}, .adjustment = {1, "", "/p/a.c", 2, 1, 2}, .counts = "5 5 3 5; 5; 3 3"},
    {{3, 2, 3}, .adjustment = {1, "f", "", 0, 0, 0}, .counts = "5 5 3 5; 6; 3 2"},
};

START_TEST(counts_follow_from_the_counters_and_the_record)
{
    struct unfinished_call call = runs[_i].call;
    struct counter_repair repair = runs[_i].repair;
    struct adjustment adjustment = runs[_i].adjustment;
    call.function = (struct function_id)FUNCTION;
    struct corrections corrections = {.sum = {.calls = &call,
                                              .call_count = 1,
                                              .repairs = &repair,
                                              .repair_count = 1,
                                              .adjustments = &adjustment,
                                              .adjustment_count = adjustment.amount != 0}};
    ck_assert_str_eq(describe(whole_notes(), make_counts(8, runs[_i].counters), &corrections),
                     runs[_i].counts);
    ck_assert_uint_eq(corrections.unplaced, runs[_i].unplaced);
}
END_TEST

/* The places of a call at one line, for a run that called g three times, of which two returned. */
static struct unfinished_calls place(uint32_t line, int64_t count)
{
    struct notes notes;
    struct flow_graph graph;
    struct unfinished_call call = {count, .name = "/p/a.c", .line = line};
    ck_assert(!notes_read(whole_notes(), &notes) && flow_graph_read(&graph, notes.functions));
    return placement_find(&graph, flow_graph_solve(&graph, (const uint64_t[]){3, 2, 2}),
                          (struct unfinished_calls){&call, 1});
}

START_TEST(calls_are_placed_singly_and_only_on_the_lines_of_their_function)
{
    ck_assert_uint_eq(place(3, 1).count, 1);
    ck_assert_uint_eq(place(3, 1).items[0].block_line, 3);
    ck_assert_uint_eq(place(2, 2).count, 2);
    ck_assert_int_eq(place(2, 100).items[0].count, 100);
    ck_assert_uint_eq(place(9, 1).count, 0);
}
END_TEST

START_TEST(notes_of_either_byte_order_are_read)
{
    struct bytes counts = make_counts(8, runs[0].counters);
    ck_assert_str_eq(
        describe(make_notes(GCC_12, true, &(size_t){0}), counts, &(struct corrections){0}),
        runs[0].counts);
    ck_assert_str_eq(describe(whole_notes(), text_bytes(""), &(struct corrections){0}),
                     "0 0 0 0; 0; 0 0");
}
END_TEST

/* Nothing shows a cut between two of the last function's records of lines. */
START_TEST(notes_that_are_cut_short_add_nothing)
{
    size_t first_lines_end;
    struct bytes notes = make_notes(GCC_12, false, &first_lines_end);
    struct bytes counts = make_counts(8, runs[0].counters);
    size_t record_size = (notes.size - first_lines_end) / 3;
    for (size_t size = 0; size < notes.size; size++)
        if (size < first_lines_end || (size - first_lines_end) % record_size)
            ck_assert_ptr_nonnull(
                strstr(describe(bytes_slice(notes, 0, size), counts, &(struct corrections){0}),
                       "cut short"));
}
END_TEST

START_TEST(other_builds_and_later_formats_are_named)
{
    struct corrections none = {0};
    ck_assert_str_eq(describe(whole_notes(), make_counts(5, runs[0].counters), &none), NOTES_STALE);
    ck_assert(
        text_matches(describe(make_notes(0x4331302aU, false, &(size_t){0}), text_bytes(""), &none),
                     "*gcc 21*that gcc's gcov, or a later profcc"));
}
END_TEST

START_TEST(a_call_that_is_left_over_spoils_one_run)
{
    struct corrections corrections = {.sum.observed = 3};
    ck_assert_uint_eq(corrections_uncorrected_runs(&corrections, 4), 1);
    corrections_give_up(&corrections, -2);
    ck_assert_uint_eq(corrections_uncorrected_runs(&corrections, 4), 3);
    corrections_give_up(&corrections, 9);
    ck_assert_uint_eq(corrections_uncorrected_runs(&corrections, 4), 4);
}
END_TEST

TCase *flows_tests(void)
{
    TCase *tests = tcase_create("flows");
    tcase_add_loop_test(tests, counts_follow_from_the_counters_and_the_record, 0, COUNT_OF(runs));
    tcase_add_test(tests, calls_are_placed_singly_and_only_on_the_lines_of_their_function);
    tcase_add_test(tests, notes_of_either_byte_order_are_read);
    tcase_add_test(tests, notes_that_are_cut_short_add_nothing);
    tcase_add_test(tests, other_builds_and_later_formats_are_named);
    tcase_add_test(tests, a_call_that_is_left_over_spoils_one_run);
    return tests;
}
