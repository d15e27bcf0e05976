#include "unit.h"

#include "base/path.h"
#include "tool/model/coverage.h"
#include "tool/model/decisions.h"
#include "tool/model/demangle.h"
#include "tool/model/finish.h"
#include "tool/model/markers.h"
#include "tool/model/summary.h"

static struct list words(const char *text)
{
    return *text ? text_split(text, ' ') : (struct list){0};
}

static const struct {
    const char *includes, *excludes, *path;
    bool wanted;
} choices[] = {
    {"", "", "/p/src/a.c", true},
    {"src", "", "/p/src/a.c", true},
    {"src", "", "/p/source/src.c", false},
    {"", "tests", "/p/lib/tests/a.c", false},
    {"", "tests", "/p/lib/contests/a.c", true},
    {"", "*_test.c", "/p/lib/a_test.c", false},
    {"/p/lib", "", "/p/lib/a.c", true},
    {"/lib", "", "/p/lib/a.c", false},
    {"lib src", "a.?", "/p/src/a.c", false},
    {"lib src", "a.?", "/p/src/a.cc", true},
};

START_TEST(a_pattern_names_whole_files_and_folders)
{
    struct filter filter = {.includes = words(choices[_i].includes),
                            .excludes = words(choices[_i].excludes)};
    ck_assert_int_eq(filter_wants(&filter, choices[_i].path, false), choices[_i].wanted);
}
END_TEST

START_TEST(the_first_rule_that_fits_a_whole_folder_maps_a_path)
{
    struct path_map map = {0};
    path_map_add(&map, "/build/src/=/one/");
    path_map_add(&map, "/build=/two");
    path_map_add(&map, "C:\\work=/three=3");
    ck_assert_str_eq(path_map_apply(&map, "/build/src/a.c"), "/one/a.c");
    ck_assert_str_eq(path_map_apply(&map, "/build/src2/a.c"), "/two/src2/a.c");
    ck_assert_str_eq(path_map_apply(&map, "C:/work/a.c"), "/three=3/a.c");
    ck_assert_ptr_null(path_map_apply(&map, "/builder/a.c"));
}
END_TEST

static void add_line(struct coverage *coverage, const char *path, uint32_t line, uint64_t count)
{
    struct source *source = coverage_source(
        coverage, &(struct origin){.folder = "",
                                   .name = path,
                                   .build = &(struct build){.path = "", .time = UINT64_MAX}});
    if (source)
        source_add_line(source, (struct line){.line = line, .count = count});
}

START_TEST(records_of_one_source_add_up)
{
    static struct coverage coverage;
    coverage.selection.filter.excludes = words("out.c");
    path_map_add(&coverage.selection.path_map, "/old=/p");
    add_line(&coverage, "/p/b.c", 7, 2);
    add_line(&coverage, "/p/lib/../b.c", 3, 0);
    add_line(&coverage, "/old/b.c", 7, 5);
    add_line(&coverage, "/p/a.c", 1, UINT64_MAX - 4);
    add_line(&coverage, "/p/out.c", 1, 1);
    coverage_finish(&coverage, &(struct coverage){0}, false, &(struct text_cache){0});

    ck_assert(coverage.count == 2 && coverage.left_out == 1 &&
              coverage.sources[0]->wrapped_counts == 1);
    ck_assert_str_eq(coverage.sources[0]->path, "/p/a.c");
    ck_assert_uint_eq(coverage.sources[0]->lines.items[0].count, 0);
    struct lines lines = coverage.sources[1]->lines;
    ck_assert(lines.count == 2 && lines.items[0].line == 3 && lines.items[1].count == 7);
    ck_assert_uint_eq(rows_covered(ROWS(lines)), 1);
}
END_TEST

START_TEST(a_run_counts_once_however_many_modules_it_has)
{
    struct coverage coverage = {0};
    coverage_add_runs(&coverage, (struct runs){.all = 2, .abrupt = 1}, true);
    coverage_add_runs(&coverage, (struct runs){.all = 3}, true);
    coverage_add_runs(&coverage, (struct runs){.all = 5, .abrupt = 1, .live = 1}, false);
    struct runs runs = coverage_runs(&coverage);
    ck_assert(runs.all == 5 && runs.abrupt == 1 && runs.live == 1);
}
END_TEST

static void add_branches(struct source *source, uint32_t line, bool is_throw)
{
    source_add_line(source, (struct line){1, line, false, false});
    for (uint32_t way = 0; way < 2; way++)
        source_add_branch(
            source,
            (struct branch){.count = way, .line = line, .index = way, .is_throw = is_throw});
}

START_TEST(a_marker_counts_only_in_a_comment)
{
    struct source source = {.path = "/p/a.c"};
    struct source_lines text =
        source_lines_read(text_bytes("a(); // LCOV_EXCL_LINE\n"
                                     "b(\"LCOV_EXCL_LINE\");\n"
                                     "c(); /* GCOVR_EXCL_BR_LINE */\n"
                                     "d(); // LCOV_EXCL_EXCEPTION_BR_LINE\n"
                                     "e(); // GCOVR_EXCL_BR_WITHOUT_HIT: 1/2\n"),
                          LANGUAGE_C);
    for (uint32_t line = 1; line <= 5; line++)
        add_branches(&source, line, line == 4);
    source_settle(&source);
    markers_apply(&source, &text, &(struct selection){0});
    ck_assert(source.lines.count == 4 && source.lines.items[0].line == 2);
    size_t left[] = {0, 2, 0, 0, 1};
    for (uint32_t line = 1; line <= 5; line++)
        ck_assert_uint_eq(source_branches_at(&source, line).count, left[line - 1]);
    source_empty(&source);
}
END_TEST

START_TEST(a_condition_is_shown_by_two_vectors_that_differ_in_it_alone)
{
    struct source source = {0};
    for (uint32_t index = 0; index < 2; index++)
        source_add_condition(&source, (struct condition){.line = 1, .index = index});
    source_add_vector(&source, (struct test_vector){.line = 1, .values = "TTT"});
    source_add_vector(&source, (struct test_vector){.line = 1, .values = "FF-"});
    source_add_vector(&source, (struct test_vector){.line = 2, .values = "FTF"});
    source_settle(&source);
    decisions_judge(&source);
    ck_assert(source.conditions.items[0].count == 1 && source.conditions.items[1].count == 0);
    source_empty(&source);
}
END_TEST

START_TEST(missed_lines_form_ranges_across_lines_without_code)
{
    static struct coverage coverage;
    uint64_t counts[] = {0, 0, 3, 0};
    for (uint32_t i = 0; i < COUNT_OF(counts); i++)
        add_line(&coverage, "/p/a.c", 2 * i + 1, counts[i]);
    coverage_finish(&coverage, &(struct coverage){0}, false, &(struct text_cache){0});
    struct summary summary = summary_make(&coverage, true, 0);
    const struct file_summary *file = summary.files;
    ck_assert(summary_next(&summary, MEASURE_BRANCHES) == MEASURE_COUNT &&
              summary.total.tallies[MEASURE_LINES].covered == 1);
    ck_assert(file->missed.count == 2 && file->missed.items[0].first == 1 &&
              file->missed.items[0].last == 3);
    ck_assert(file->missed.items[1].first == 7 && file->missed.items[1].last == 7);
}
END_TEST

START_TEST(a_definition_has_one_name_for_all_instances)
{
    ck_assert_str_eq(demangle_definition("_ZN1n3BoxIiE3getIlEET_S3_"), "n::Box::get");
    ck_assert_str_eq(demangle_definition("_ZN3BoxIiEltERKS0_"), "Box::operator<");
    ck_assert_str_eq(demangle_definition("_Z1fl"), "f(long)");
    ck_assert_str_eq(demangle_definition("i"), "i");
}
END_TEST

TCase *model_tests(void)
{
    TCase *tests = tcase_create("model");
    tcase_add_loop_test(tests, a_pattern_names_whole_files_and_folders, 0, COUNT_OF(choices));
    tcase_add_test(tests, the_first_rule_that_fits_a_whole_folder_maps_a_path);
    tcase_add_test(tests, records_of_one_source_add_up);
    tcase_add_test(tests, a_run_counts_once_however_many_modules_it_has);
    tcase_add_test(tests, a_marker_counts_only_in_a_comment);
    tcase_add_test(tests, a_condition_is_shown_by_two_vectors_that_differ_in_it_alone);
    tcase_add_test(tests, missed_lines_form_ranges_across_lines_without_code);
    tcase_add_test(tests, a_definition_has_one_name_for_all_instances);
    return tests;
}
