/* Folding, on a journal of one unit whose one function has two counters. */
#include "unit.h"

#include "base/arena.h"
#include "base/file.h"
#include "journal/fold.h"
#include "tool/read/gcov/gcda.h"

#include <string.h>

enum {
    COUNTERS_OFFSET = 512,
    JOURNAL_BYTES = 1024,
    GCC_12 = 0x4232322a
};

static const char texts[] = "\0a.gcda";
static size_t complaints;

static void complain(const struct fold *fold, const char *path, const char *problem, int error,
                     bool kept)
{
    (void)fold;
    (void)path;
    (void)problem;
    (void)error;
    (void)kept;
    complaints++;
}

static struct fold make_fold(uint64_t first, uint64_t second)
{
    struct fold fold = {.final = true, .complain = complain};
    struct journal *journal = &fold.journal;
    struct journal_header *header = arena_allocate(JOURNAL_BYTES, 1);
    *header = (struct journal_header){JOURNAL_MAGIC,
                                      JOURNAL_VERSION,
                                      PHASE_EXITED,
                                      .id = first,
                                      .counters = COUNTERS_OFFSET,
                                      .counter_words = 2,
                                      .unit_count = 1,
                                      .function_count = 1,
                                      .series_count = 1,
                                      .text_bytes = sizeof texts};
    pcc_journal_lay_out(journal, header);
    journal->units[0] =
        (struct journal_unit){GCC_12,          .stamp = 1,          .path = 1,
                              .built_path = 1, .function_count = 1, .series_per_function = 1};
    journal->functions[0] = (struct journal_function){true, {7, 8, 9}};
    journal->series[0] = (struct journal_series){KIND_ARCS, 0, 2};
    memcpy(journal->texts, texts, sizeof texts);
    journal->live[0] = first;
    journal->live[1] = second;
    journal->ledger->bytes = JOURNAL_BYTES - COUNTERS_OFFSET - 2 * sizeof *journal->live;
    header->checksum = pcc_journal_checksum(journal);
    ck_assert_ptr_null(pcc_journal_read(journal, header, JOURNAL_BYTES));
    return fold;
}

/* The number of runs, and the two counters. */
static const char *stored(void)
{
    struct bytes file;
    struct gcov_reader reader;
    struct gcov_record record;
    ck_assert(file_read("a.gcda", JOURNAL_BYTES, &file) && !gcda_check(&file));
    ck_assert(pcc_gcov_open(&reader, GCDA_MAGIC, file.data, file.size));
    ck_assert(pcc_gcov_next(&reader, &record) && pcc_gcov_next(&reader, &record));
    return text_format("%d: %d %d", (int)reader.header.runs, (int)gcov_counter(&record, 0),
                       (int)gcov_counter(&record, 1));
}

START_TEST(journals_add_up_and_each_is_folded_once)
{
    struct fold one = make_fold(3, 0);
    struct fold other = make_fold(4, 5);
    ck_assert_uint_eq(pcc_fold(&one), 0);
    ck_assert_str_eq(stored(), "1: 3 0");
    ck_assert_uint_eq(pcc_fold(&other) + pcc_fold(&one) + pcc_fold(&other) + complaints, 0);
    ck_assert_str_eq(stored(), "2: 7 5");
}
END_TEST

START_TEST(a_staged_unit_without_its_draft_has_arrived)
{
    struct fold one = make_fold(3, 0);
    struct fold killed = make_fold(4, 5);
    killed.journal.states[0] = UNIT_STAGED | UNIT_FINAL;
    ck_assert_uint_eq(pcc_fold(&one) + pcc_fold(&killed), 0);
    ck_assert_str_eq(stored(), "1: 3 0");
}
END_TEST

START_TEST(a_staged_unit_with_its_draft_is_folded_anew)
{
    struct fold killed = make_fold(4, 5);
    killed.journal.states[0] = UNIT_STAGED | UNIT_FINAL;
    ck_assert(file_write(pcc_fold_draft(&killed.journal, 0, "a.gcda"), text_bytes("stale")));
    ck_assert_uint_eq(pcc_fold(&killed), 0);
    ck_assert_str_eq(stored(), "1: 4 5");
}
END_TEST

START_TEST(a_journal_is_refused_if_it_is_short_changed_or_later)
{
    struct journal journal = make_fold(1, 2).journal;
    struct journal_header *header = journal.header;
    ck_assert_ptr_nonnull(pcc_journal_read(&(struct journal){0}, header, JOURNAL_BYTES - 1));
    journal.units[0].stamp++;
    ck_assert_ptr_nonnull(pcc_journal_read(&(struct journal){0}, header, JOURNAL_BYTES));
    journal.units[0].stamp--;
    header->version++;
    ck_assert_ptr_nonnull(pcc_journal_read(&(struct journal){0}, header, JOURNAL_BYTES));
}
END_TEST

TCase *journal_tests(void)
{
    TCase *tests = tcase_create("journal");
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_test(tests, journals_add_up_and_each_is_folded_once);
    tcase_add_test(tests, a_staged_unit_without_its_draft_has_arrived);
    tcase_add_test(tests, a_staged_unit_with_its_draft_is_folded_anew);
    tcase_add_test(tests, a_journal_is_refused_if_it_is_short_changed_or_later);
    return tests;
}
