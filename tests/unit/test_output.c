#include "unit.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/model/finish.h"
#include "tool/model/summary.h"
#include "tool/output/caveats.h"
#include "tool/output/json.h"
#include "tool/output/lcov.h"
#include "tool/output/listing.h"
#include "tool/output/table.h"

static struct coverage coverage;
static struct summary summary;
static FILE *out;

static void make_report(void)
{
    enter_scratch_folder();
    ck_assert(file_write(
        "a.c", text_bytes("\xef\xbb\xbfint f(int x) {\r\n\r\n  if (x)\r\n    g(); }\r\n")));
    struct source *source = coverage_source(
        &coverage, &(struct origin){"", "a.c", &(struct build){.path = "a.c", .time = UINT64_MAX},
                                    OWN_SOURCE});
    source_add_function(source, (struct function){.line = 1, .name = "f", .count = 4});
    source_add_line(source, (struct line){.line = 1, .count = 4});
    source_add_line(source, (struct line){.line = 3, .count = 4});
    source_add_line(source, (struct line){.line = 4});
    source_add_branch(source, (struct branch){.line = 3});
    source_add_branch(source, (struct branch){.line = 3, .index = 1, .count = 4});
    coverage_finish(&coverage, &(struct coverage){0}, false, &(struct text_cache){0});
    coverage_add_runs(&coverage, (struct runs){.all = 3, .abrupt = 1, .uncorrected = 1}, true);
    summary = summary_make(&coverage, false, 0);
    out = fopen("printed", "w");
}

static const char *printed(void)
{
    struct bytes text;
    ck_assert(fclose(out) == 0 && file_read("printed", 1 << 16, &text));
    return (const char *)text.data;
}

START_TEST(lcov_has_every_item_and_the_totals)
{
    ck_assert_str_eq(
        (const char *)lcov_write(&coverage, 1).data,
        text_format("SF:%s\nFN:1,f\nFNDA:4,f\nFNF:1\nFNH:1\nBRDA:3,0,0,0\nBRDA:3,0,1,4\n"
                    "BRF:2\nBRH:1\nDA:1,4\nDA:3,4\nDA:4,0\nLF:3\nLH:2\nend_of_record\n",
                    file_real_path("a.c")));
}
END_TEST

START_TEST(percentages_are_rounded_down)
{
    const cJSON *report = json_report(&coverage, &summary, false, false);
    struct summary read_back = json_report_summary(report);
    ck_assert_str_eq(
        cJSON_PrintUnformatted(cJSON_GetObjectItem(cJSON_GetObjectItem(report, "total"), "lines")),
        "{\"covered\":2,\"total\":3,\"percent\":66.66}");
    table_print(out, &read_back, SIZE_MAX, false);
    ck_assert_str_eq(printed(), "File         Lines    Functions     Branches\n"
                                "a.c      66.6% 2/3   100.0% 1/1    50.0% 1/2\n"
                                "Total    66.6% 2/3   100.0% 1/1    50.0% 1/2\n");
}
END_TEST

START_TEST(an_abrupt_run_gets_a_caveat)
{
    caveats_print(out, &coverage, &summary);
    ck_assert(text_starts(printed(), "\n1 of 3 runs ended abruptly."));
}
END_TEST

START_TEST(a_listing_has_counts_only_where_there_is_code)
{
    listing_print(out, &coverage, "a.c");
    ck_assert_str_eq(printed(), "a.c\n    1|        4|int f(int x) {\n    2|         |\n"
                                "    3|        4|  if (x)\n    4|        0|    g(); }\n");
}
END_TEST

TCase *output_tests(void)
{
    TCase *tests = tcase_create("output");
    tcase_add_checked_fixture(tests, make_report, leave_scratch_folder);
    tcase_add_test(tests, lcov_has_every_item_and_the_totals);
    tcase_add_test(tests, percentages_are_rounded_down);
    tcase_add_test(tests, an_abrupt_run_gets_a_caveat);
    tcase_add_test(tests, a_listing_has_counts_only_where_there_is_code);
    return tests;
}
