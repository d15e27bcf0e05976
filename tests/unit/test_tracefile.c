#include "unit.h"

#include "base/file.h"
#include "tool/model/finish.h"
#include "tool/output/lcov.h"
#include "tool/read/lcov/tracefile.h"

#include <string.h>

#define LINES "DA:1,3\nDA:2,3\nDA:3,0\nLF:99\nLH:99\nend_of_record\n"

/* The same counts, as lcov 1, 2.0 and 2.5 and grcov write them, and as saved on Windows. */
static const char *const forms[] = {
    "TN:t\nSF:a.py\nFN:1,f\nFNDA:3,f\nBRDA:2,0,0,3\nBRDA:2,0,1,0\n" LINES,
    "SF:a.py\nVER:x\nFN:1,3,f\nFNDA:3,f\nBRDA:2,0,g(a, b),3\nBRDA:2,e0,!g(a, b),-\n" LINES,
    "# words\nKF:a.py\nFNL:0,1,3\nFNA:0,1,f\nFNA:0,2,alias\nBRDA:2,f0,0,3\nBRDA:2,0,1,0\n"
    "BRDA:2,U0,2,0\n" LINES,
    "TN:\nSF:a.py\nFN:1,f\nFN:-1,g\nFNDA:3,f\nBRDA:2,0,0,3\nBRDA:2,0,1,-\nDA:1,3e0,c2hvcnQ\n"
    "DA:2,3\nDA:3,0\nend_of_record\n",
    "\xef\xbb\xbfSF:a.py \r\nFN:1,f\r\nFNDA:3,f\r\nBRDA:2,0,0,3\r\nBRDA:2,0,1,0\r\nDA:1,3\r\n"
    "DA:2,3\r\nDA:3,0\r\nend_of_record\r\n",
};

START_TEST(each_form_is_read)
{
    struct coverage coverage = {0};
    ck_assert(file_write("a.py", text_bytes("def f():\n    if x:\n        y\n")));
    ck_assert_pstr_eq(tracefile_add(&coverage, "in.info", text_bytes(forms[_i])), NULL);
    coverage_finish(&coverage, &(struct coverage){0}, false, &(struct text_cache){0});
    ck_assert_uint_eq(coverage.count, 1);
    ck_assert_uint_eq(coverage.sources[0]->functions.count, 1);
    ck_assert_uint_eq(coverage.sources[0]->functions.items[0].count, 3);
    ck_assert_pstr_eq(strstr((const char *)lcov_write(&coverage, 1).data, "BRDA:"),
                      "BRDA:2,0,0,3\nBRDA:2,0,1,0\nBRF:2\nBRH:1\n"
                      "DA:1,3\nDA:2,3\nDA:3,0\nLF:3\nLH:2\nend_of_record\n");
    coverage_free(&coverage);
}
END_TEST

TCase *tracefile_tests(void)
{
    TCase *tests = tcase_create("tracefile");
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, each_form_is_read, 0, COUNT_OF(forms));
    return tests;
}
