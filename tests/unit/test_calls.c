#include "unit.h"

#include "base/arena.h"
#include "format/calls.h"
#include "format/gcda_calls.h"
#include "tool/read/gcov/gcda.h"

#include <inttypes.h>

#define ONE_BUILD "0123456789abcdef"
#define OTHER_BUILD "fedcba9876543210"

enum {
    SLOTS = 5,
    FILE_BYTES = 256
};

START_TEST(a_full_table_counts_what_has_no_slot)
{
    struct call_slot slots[SLOTS] = {0};
    for (uint64_t round = 0; round < 2; round++)
        for (uint64_t address = 1; address <= SLOTS; address++)
            call_table_add(slots, SLOTS, call_key(address, CALL_LEFT) | round << CALL_OWNER_SHIFT,
                           -1);
    ck_assert_int_eq(slots[0].count, 2);
    for (size_t i = 1; i < SLOTS; i++)
        ck_assert_int_eq(slots[i].count, -2);
    ck_assert(call_table_has(slots, SLOTS, call_key(1, CALL_LEFT)));
    ck_assert(!call_table_has(slots, SLOTS, call_key(SLOTS, CALL_LEFT)));
}
END_TEST

static struct bytes file_with(const char *module, const char *build, struct gcda_call call)
{
    struct gcda_writer writer = {.data = arena_allocate(FILE_BYTES, 1), .capacity = FILE_BYTES};
    pcc_gcda_begin(&writer, &(struct gcov_header){.version = CLANG_VERSION_NEW, .runs = 1});
    pcc_gcda_open_record(&writer, TAG_FUNCTION);
    pcc_gcda_close_record(&writer, false);
    pcc_gcda_open_calls(&writer, &(struct gcda_calls){.build = build, .module = module});
    pcc_gcda_add_call(&writer, call);
    pcc_gcda_close_record(&writer, false);
    pcc_gcda_end(&writer);
    return (struct bytes){writer.data, writer.size};
}

static const char *calls_in(struct bytes file)
{
    struct gcov_reader reader;
    struct gcda_calls calls;
    struct list rows = {0};
    ck_assert_ptr_null(gcda_check(&file));
    pcc_gcov_open(&reader, GCDA_MAGIC, file.data, file.size);
    for (struct gcov_record record; pcc_gcov_next(&reader, &record);) {
        for (size_t i = 0; pcc_gcda_calls_read(&record, &calls) && i < calls.count; i++) {
            struct gcda_call call = pcc_gcda_call(&calls, i);
            list_add(&rows, text_format("%s %" PRIu32 ":%" PRIu64 "=%" PRId64, calls.module,
                                        call.function, call.key, call.count));
        }
    }
    return list_join(rows, ", ");
}

static const struct {
    const char *module, *build;
    struct gcda_call call;
    const char *sum;
} sums[] = {
    {"/app", ONE_BUILD, {7, 40, 5}, "/app 7:40=3"},
    {"/app", ONE_BUILD, {7, 44, 5}, "/app 7:44=5, /app 7:40=-2"},
    {"/app", OTHER_BUILD, {7, 40, 5}, "/app 7:40=5, /app 7:0=2"},
    {"/other", OTHER_BUILD, {7, 40, 5}, "/other 7:40=5, /app 7:40=-2"},
};

START_TEST(calls_add_up_within_one_build_of_one_module)
{
    struct bytes sum = file_with("/app", ONE_BUILD, (struct gcda_call){7, 40, -2});
    ck_assert(gcda_add(&sum, file_with(sums[_i].module, sums[_i].build, sums[_i].call)));
    ck_assert_str_eq(calls_in(sum), sums[_i].sum);
}
END_TEST

START_TEST(a_snapshots_calls_are_taken_away)
{
    struct bytes counts = file_with("/app", ONE_BUILD, (struct gcda_call){7, 40, 5});
    ck_assert(gcda_subtract(&counts, file_with("/app", ONE_BUILD, (struct gcda_call){7, 40, 2})));
    ck_assert_str_eq(calls_in(counts), "/app 7:40=3");
}
END_TEST

TCase *calls_tests(void)
{
    TCase *tests = tcase_create("calls");
    tcase_add_test(tests, a_full_table_counts_what_has_no_slot);
    tcase_add_loop_test(tests, calls_add_up_within_one_build_of_one_module, 0, COUNT_OF(sums));
    tcase_add_test(tests, a_snapshots_calls_are_taken_away);
    return tests;
}
