#include "unit.h"

#include "base/file.h"
#include "tool/death/record/record_files.h"
#include "tool/death/record/record_text.h"

#include <string.h>

#define FIRST_VERSION                                                                              \
    "profcc deaths 1 id\n"                                                                         \
    "{\"key\":\"llvm 0a 0b\",\"path\":\"/p\",\"explained\":1,\"rows\":{"                           \
    "\"running\\t3\\t5\\t/d\\ta\\tb.c\":2,\"unplaced\\tf\":1,"                                     \
    "\"{\\\"cause\\\":\\\"SIGKILL\\\",\\\"threads\\\":[[{\\\"name\\\":\\\"a.c\\\",\\\"line\\\":3}" \
    "]]}\":1}}\n"                                                                                  \
    "{\"key\":\"gcov 01 02 /a.gcda\",\"path\":\"/a.gcda\",\"explained\":0,\"rows\":{"              \
    "\"halt\\t7\\t8\\t0\":1,\"calls\\tf\":1,\"line\\t3\\t1\\t2\\ta.c\":-1}}\n"

#define SECOND_VERSION                                                                             \
    "{\"key\":\"llvm a b\",\"path\":\"/p\",\"observed\":1,\"calls\":["                             \
    "{\"count\":2,\"folder\":\"/d\",\"name\":\"a\\tb.c\",\"line\":3,\"column\":5,\"running\":1},"  \
    "{\"count\":1,\"symbol\":\"f\"}],"                                                             \
    "\"deaths\":[{\"count\":1,\"cause\":\"SIGKILL\",\"threads\":[[{\"name\":\"a.c\",\"line\":3}]]" \
    "}]}\n"                                                                                        \
    "{\"key\":\"gcov 1 2\",\"path\":\"/a.gcda\",\"observed\":0,"                                   \
    "\"calls\":[{\"count\":1,\"function\":7,\"checksum\":8,\"block_line\":1}],"                    \
    "\"adjustments\":[{\"count\":1,\"symbol\":\"f\"},"                                             \
    "{\"count\":-1,\"name\":\"a.c\",\"line\":3,\"branch\":1,\"branches\":2}]}\n"

static struct record record;

static const char *read_back(const char *path)
{
    struct bytes text;
    ck_assert(file_read(path, 1 << 20, &text));
    return (const char *)text.data;
}

START_TEST(both_versions_hold_the_same_facts)
{
    ck_assert_ptr_null(record_parse(
        &record, text_bytes(_i ? FIRST_VERSION : "profcc deaths 2 id\n" SECOND_VERSION)));
    ck_assert_str_eq((const char *)record_print(&record).data, SECOND_VERSION);
}
END_TEST

START_TEST(equal_rows_add_up_and_a_snapshot_takes_them_away)
{
    ck_assert(
        file_write("one.deaths",
                   text_bytes("profcc deaths 2 one\n" SECOND_VERSION SECOND_VERSION "{\"key\":")));
    ck_assert(file_write("copy.deaths", text_bytes("profcc deaths 2 one\n" SECOND_VERSION)));
    ck_assert(file_write("snapshot.deaths", text_bytes(FIRST_VERSION)));
    records_read(&record, &(struct inventory){.records = text_split("copy.deaths one.deaths", ' ')},
                 1);
    const struct group *group = record.groups[0];
    ck_assert(record.count == 2 && group->observed == 2 && group->call_count == 2 &&
              group->calls[0].count == 4);
    records_read(&record, &(struct inventory){.records = text_split("snapshot.deaths", ' ')}, -1);
    ck_assert(group->observed == 2 && group->calls[0].count == 2 && group->deaths[0].count == 1);
}
END_TEST

START_TEST(an_append_migrates_the_first_version_and_keeps_its_identity)
{
    ck_assert(file_write("record", text_bytes(FIRST_VERSION)));
    ck_assert_ptr_null(records_append("record", text_bytes("")));
    ck_assert_str_eq(read_back("record"), "profcc deaths 2 id\n" SECOND_VERSION);
}
END_TEST

START_TEST(a_later_version_is_named_and_left_alone)
{
    ck_assert(file_write("record", text_bytes("profcc deaths 3 id\nnew\n")));
    ck_assert_ptr_nonnull(
        strstr(records_append("record", text_bytes(SECOND_VERSION)), "version 3"));
    ck_assert_str_eq(read_back("record"), "profcc deaths 3 id\nnew\n");
}
END_TEST

TCase *record_tests(void)
{
    TCase *tests = tcase_create("record");
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, both_versions_hold_the_same_facts, 0, 2);
    tcase_add_test(tests, equal_rows_add_up_and_a_snapshot_takes_them_away);
    tcase_add_test(tests, an_append_migrates_the_first_version_and_keeps_its_identity);
    tcase_add_test(tests, a_later_version_is_named_and_left_alone);
    return tests;
}
