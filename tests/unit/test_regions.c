/* Counting and correcting, on the mapping that clang would write for SOURCE. */
#include "unit.h"

#include "base/file.h"
#include "tool/collect/llvm/counting.h"

#define SOURCE                                                                                     \
    "int f(int x) {\n"                                                                             \
    "  g(x, // don't\n"                                                                            \
    "    1);\n"                                                                                    \
    "  if (x)\n"                                                                                   \
    "    h();\n"                                                                                   \
    "  return 0;\n"                                                                                \
    "}\n"

enum {
    CALLS = 1,     /* the term of counter 0 */
    THEN = 5,      /* of counter 1 */
    OTHERWISE = 2, /* of the first expression, as a difference */
    BRANCH = 4 << 3
};

/* A region has its kind, the lines since the last, its column, its further lines and its end. */
static const unsigned char encoded[] = {
    // clang-format off
    1, 1, 1, CALLS, THEN, 5,                    /* one file, one expression, five regions */
    CALLS, 1, 14, 6, 2,                         /* the body */
    CALLS, 3, 7, 0, 8,                          /* the condition */
    BRANCH, THEN, OTHERWISE, 0, 7, 0, 8,        /* its two ways */
    THEN, 0, 9, 1, 0x85, 0x80, 0x80, 0x80, 8,   /* a gap, by the highest bit of its end */
    THEN, 1, 5, 0, 8,                           /* the call of h */
    // clang-format on
};

static const struct {
    uint64_t counters[2];
    struct unfinished_call call;
    const char *counts; /* of the lines; of the branches */
    uint64_t unplaced;
} runs[] = {
    {{5, 3}, .counts = "5 5 5 5 3 5 5; 3 2"},
    {{1, 0}, {1, .line = 2, .column = 3}, .counts = "1 1 1 0 0 0 0; 0 0"},
    {{5, 3}, {2, .line = 2, .column = 3}, .counts = "5 5 5 3 3 3 3; 3 0"},
    {{5, 3}, {1, .line = 5, .column = 5}, .counts = "5 5 5 5 3 4 4; 3 2"},
    {{0, 1}, {-1, .line = 2, .column = 3}, .counts = "0 0 0 1 1 1 1; 1 0"},
    {{1, 0}, {1, .line = 5, .column = 5}, .counts = "1 1 1 1 0 1 1; 0 1", .unplaced = 1},
    {{1, 0}, {1, .line = 0}, .counts = "1 1 1 1 0 1 1; 0 1", .unplaced = 1},
};

static const char *counts_of(struct rows rows)
{
    struct list counts = {0};
    for (size_t i = 0; i < rows.count; i++)
        list_add(&counts, text_format("%d", (int)*row_count(rows, i)));
    return list_join(counts, " ");
}

START_TEST(counts_follow_from_the_counters_and_the_record)
{
    static struct coverage coverage;
    struct mapped_unit unit = {.files = text_split(". a.c", ' ')};
    struct mapped_function function = {1, 1, &unit, KEY_OF(encoded)};
    struct unfinished_call call = runs[_i].call;
    call.folder = call.symbol = "";
    call.name = "a.c";
    struct corrections corrections = {.sum = {.calls = &call, .call_count = 1}};
    ck_assert(file_write("a.c", text_bytes(SOURCE)));

    struct text_cache texts = {0};
    struct counting counting =
        counting_start(&coverage, &texts, &(struct build){.path = "a.c", .time = UINT64_MAX});
    counting.corrector.unfinished =
        calls_locate(&corrections, &coverage, counting.build, (struct names){0});
    counting_place_calls(&counting, &function);
    ck_assert(counting_add(&counting, &function, "f",
                           (struct function_counts){.counters = runs[_i].counters, .count = 2}));
    counting_finish(&counting);
    calls_finish(&counting.corrector.unfinished, &corrections, &texts);
    text_cache_free(&texts);

    struct source *source = coverage.sources[0];
    source_settle(source);
    ck_assert_str_eq(
        text_format("%s; %s", counts_of(ROWS(source->lines)), counts_of(ROWS(source->branches))),
        runs[_i].counts);
    ck_assert_uint_eq(corrections.unplaced, runs[_i].unplaced);
}
END_TEST

TCase *regions_tests(void)
{
    TCase *tests = tcase_create("regions");
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, counts_follow_from_the_counters_and_the_record, 0, COUNT_OF(runs));
    return tests;
}
