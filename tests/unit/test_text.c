#include "unit.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/quote.h"

#include <string.h>

START_TEST(patterns_match_whole_strings)
{
    ck_assert(text_matches("i686", "i?86"));
    ck_assert(text_matches("a.b.c", "*.c"));
    ck_assert(text_matches("", "*"));
    ck_assert(!text_matches("a.cc", "*.c"));
    ck_assert(text_matches_any("g++", "gcc g++ cc"));
    ck_assert(!text_matches_any("g", "gcc g++ cc"));
}
END_TEST

START_TEST(lists_keep_their_items_and_end_in_null)
{
    struct list list = {0};
    for (size_t i = 0; i < 1000; i++) {
        list_add(&list, text_format("%zu", i));
        ck_assert_ptr_null(list.items[list.count]);
    }
    ck_assert_str_eq(list.items[513], "513");
    ck_assert_str_eq(list_join(text_split("a,,b,", ','), "|"), "a||b|");
}
END_TEST

START_TEST(released_memory_comes_back_zeroed)
{
    struct arena_mark mark = arena_mark();
    memset(arena_allocate(100, 1), 7, 100);
    arena_allocate(1 << 20, 1);
    arena_release(mark);
    ck_assert_int_eq(((char *)arena_allocate(100, 1))[99], 0);
}
END_TEST

START_TEST(paths_come_apart)
{
    ck_assert_str_eq(path_folder("/a"), "/");
    ck_assert_str_eq(path_folder("a"), ".");
    ck_assert_str_eq(path_extension("a.d/b"), "");
    ck_assert_str_eq(path_join("a/", "b"), "a/b");
    ck_assert_str_eq(path_join("a", "/b"), "/b");
    ck_assert_str_eq(path_program_name("/x/Clang-CL.EXE"), "clang-cl");
}
END_TEST

static const struct {
    enum quoting quoting;
    const char *text, *words;
} splits[] = {
    {QUOTING_GNU, "a  b\r\nc\t", "a|b|c"},
    {QUOTING_GNU, "'a b'\"c d\" e\\ f", "a bc d|e f"},
    {QUOTING_GNU, "'a\\'b' \"it's\"", "a'b|it's"},
    {QUOTING_WINDOWS, "C:\\a\\b 'c d'", "C:\\a\\b|'c|d'"},
    {QUOTING_WINDOWS, "\"a b\\\\\" \\\"c \"d\"\"e\"", "a b\\|\"c|d\"e"},
    {QUOTING_WINDOWS, "a\rb \"\" c\\", "a|b||c\\"},
};

START_TEST(text_splits_as_compilers_split_it)
{
    ck_assert_str_eq(list_join(quote_split(splits[_i].text, splits[_i].quoting), "|"),
                     splits[_i].words);
}
END_TEST

START_TEST(quoting_round_trips)
{
    for (int round = 0; round < 3000; round++) {
        struct list words = {0};
        for (size_t count = 1 + random_below(4); count > 0; count--)
            list_add(&words, random_text("a\\\"' \t\n@\xc3\xa9", 6));
        struct list again = quote_split(quote_join(words, _i), _i);
        ck_assert_uint_eq(again.count, words.count);
        ck_assert_str_eq(list_join(again, "|"), list_join(words, "|"));
    }
}
END_TEST

TCase *text_tests(void)
{
    TCase *tests = tcase_create("text");
    tcase_add_test(tests, patterns_match_whole_strings);
    tcase_add_test(tests, lists_keep_their_items_and_end_in_null);
    tcase_add_test(tests, released_memory_comes_back_zeroed);
    tcase_add_test(tests, paths_come_apart);
    tcase_add_loop_test(tests, text_splits_as_compilers_split_it, 0, COUNT_OF(splits));
    tcase_add_loop_test(tests, quoting_round_trips, QUOTING_GNU, QUOTING_WINDOWS + 1);
    return tests;
}
