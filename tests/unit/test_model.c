#include "unit.h"

#include "base/path.h"
#include "tool/model/coverage.h"
#include "tool/model/demangle.h"
#include "tool/model/finish.h"
#include "tool/model/source_lines.h"
#include "tool/model/source_text.h"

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
    struct source *source =
        coverage_source(coverage, &(struct origin){.folder = "", .name = path, .built = ""});
    if (source)
        source_add(source, ITEM_LINE, (struct item){.line = line, .count = count});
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
    coverage_finish(&coverage, &(struct coverage){0}, false);

    ck_assert(coverage.count == 2 && coverage.left_out == 1 &&
              coverage.sources[0]->corrections == 1);
    ck_assert_str_eq(coverage.sources[0]->path, "/p/a.c");
    ck_assert_uint_eq(coverage.sources[0]->kinds[ITEM_LINE].items[0].count, 0);
    struct items lines = coverage.sources[1]->kinds[ITEM_LINE];
    ck_assert(lines.count == 2 && lines.items[0].line == 3 && lines.items[1].count == 7);
    ck_assert_uint_eq(items_covered(lines), 1);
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

START_TEST(every_line_ending_counts_once)
{
    struct bytes text = text_bytes("a\r\nbb\r\rccc\ndddd");
    size_t lengths[] = {1, 2, 0, 3, 4};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        ck_assert_uint_eq(source_text_take_line(&text).size, lengths[i]);
    ck_assert_uint_eq(text.size, 0);
}
END_TEST

START_TEST(comments_end_where_the_compiler_ends_them)
{
    struct source_lines lines = source_lines_read(text_bytes("a = \"/*\";\n"
                                                             "  /* b\n"
                                                             "c */\n"
                                                             "d = 1'000; /* '\n"
                                                             "*/ e = R\"x(\n"
                                                             "// )\"\n"
                                                             "# )x\"; // /*\n"
                                                             " # define F \\\n"
                                                             "   g\n"
                                                             "#if '\"'\n"
                                                             "\t\n"));
    struct buffer kinds = {0};
    for (uint32_t line = 1; line <= 12; line++)
        buffer_add_char(&kinds, " cd#"[source_line_kind(&lines, line)]);
    ck_assert_str_eq(kinds.data, "c  ccccdd#  ");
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
    tcase_add_test(tests, every_line_ending_counts_once);
    tcase_add_test(tests, comments_end_where_the_compiler_ends_them);
    tcase_add_test(tests, a_definition_has_one_name_for_all_instances);
    return tests;
}
