#include "unit.h"

#include "tool/source/brackets.h"
#include "tool/source/source_text.h"
#include "tool/source/statements.h"

static const struct {
    enum language language;
    const char *text, *code;
} texts[] = {
    {LANGUAGE_C, "a /* b */ c // d", "a         c     "},
    {LANGUAGE_C, "/*/ */a/**/b", "      a    b"},
    {LANGUAGE_C, "/* /* */ a */", "         a */"},
    {LANGUAGE_C, "\"/*\\\"\" '\"' a", "\"\"\"\"\"\" \"\"\" a"},
    {LANGUAGE_C, "1'000 + 0xa'b + u8'c' //", "1'000 + 0xa'b + u8\"\"\"   "},
    {LANGUAGE_C, "R\"x()\"//)x\" a", "R\"\"\"\"\"\"\"\"\"\" a"},
    {LANGUAGE_C, "FOR\"(\" a", "FOR\"\"\" a"},
    {LANGUAGE_C, "#error don't\na", "#error don\"\"\na"},
    {LANGUAGE_C, "it's /* // a\nb", "it\"\"\"\"\"\"    \nb"},
    {LANGUAGE_C, "0x1.a'bp0 + 1.e1'0 + 'c'", "0x1.a'bp0 + 1.e1'0 + \"\"\""},
    {LANGUAGE_C, "// a \\\nb\nc", "        \nc"},
    {LANGUAGE_C, "/\\\r\n* a *\\ \n/b", "             b"},
    {LANGUAGE_C, "\"a\\\nb\" c", "\"\"\"\"\"\" c"},
    {LANGUAGE_C, "a /* b", "a     "},
    {LANGUAGE_RUST, "/* /* */ a */ b", "              b"},
    {LANGUAGE_RUST, "&'a T<'b> 'c' '\\'' //", "&'a T<'b> \"\"\" \"\"\"\"   "},
    {LANGUAGE_RUST, "'\xc3\xa9' 'x: loop", "\"\"\"\" 'x: loop"},
    {LANGUAGE_RUST, "r#\"\"//\"# r#fn", "r\"\"\"\"\"\"\" r#fn"},
    {LANGUAGE_RUST, "\"a\n//\" b", "\"\"\"\"\"\" b"},
    {LANGUAGE_RUST, "// a \\\nb", "      \nb"},
    {LANGUAGE_OTHER, "a/* 'b", "a/* 'b"},
};

START_TEST(comments_and_literals_end_where_the_compiler_ends_them)
{
    ck_assert_str_eq((const char *)lexer_code(text_bytes(texts[_i].text), texts[_i].language).data,
                     texts[_i].code);
}
END_TEST

START_TEST(a_name_tells_the_language)
{
    ck_assert(language_of("a/B.CPP") == LANGUAGE_C && language_of("Eigen/Core") == LANGUAGE_C);
    ck_assert(language_of("lib.rs") == LANGUAGE_RUST);
    ck_assert(language_of("scan.l") == LANGUAGE_OTHER && language_of("a.f90") == LANGUAGE_OTHER);
    ck_assert(language_is_certain("a.h") && !language_is_certain("Makefile"));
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

static const char *kinds_of(const char *text, enum language language)
{
    struct source_lines lines = source_lines_read(text_bytes(text), language);
    struct buffer kinds = {0};
    for (uint32_t line = 1; line <= lines.count; line++)
        buffer_add_char(&kinds, " cd#"[source_line_kind(&lines, line)]);
    return buffer_text(&kinds);
}

START_TEST(a_directive_ends_with_its_last_line)
{
    ck_assert_str_eq(kinds_of("\xef\xbb\xbf/* a\n"
                              "*/ # define F \\\r\n"
                              "   g /*\n"
                              "*/ h\n"
                              "e = R\"(\n"
                              "# )\";\n"
                              "#if '\"'\n"
                              "\t\n",
                              LANGUAGE_C),
                     " dddcc# ");
    ck_assert_str_eq(kinds_of("#[test]\n/*\n*/\n", LANGUAGE_RUST), "c  ");
    ck_assert_str_eq(kinds_of("[/*] {\n\n#x\n", LANGUAGE_OTHER), "c c");
}
END_TEST

START_TEST(brackets_in_comments_and_literals_are_no_brackets)
{
    struct source_lines text =
        source_lines_read(text_bytes("f(a, // don't )\n  ')', g(\")\") /* */ );"), LANGUAGE_C);
    ck_assert_uint_eq(bracket_closing_call(&text, PLACE_AT(1, 1)), PLACE_AT(2, 21));
    ck_assert_uint_eq(bracket_closing_call(&text, PLACE_AT(1, 3)), PLACE_AT(1, 3));
    ck_assert(bracket_closes_next(&text, PLACE_AT(2, 14)) &&
              !bracket_closes_next(&text, PLACE_AT(1, 5)));
}
END_TEST

/* Each is followed by more. */
static const char *const statements[] = {"f(a, {b; c});",
                                         "{ { } ; }",
                                         "if (a) b; else if (c) { } else d;",
                                         "do if (a) b; while (c);",
                                         "for (;;) switch (a) { case 1: ; }",
                                         "if constexpr (a) while (b) ;",
                                         "f(\";\") /* ; */;"};

START_TEST(a_statement_ends_where_its_last_part_does)
{
    struct source_lines text =
        source_lines_read(text_bytes(text_format("%s g();", statements[_i])), LANGUAGE_C);
    ck_assert_uint_eq(statement_end(&text, PLACE_AT(1, 1)),
                      PLACE_AT(1, text_bytes(statements[_i]).size + 1));
}
END_TEST

TCase *lexer_tests(void)
{
    TCase *tests = tcase_create("lexer");
    tcase_add_loop_test(tests, comments_and_literals_end_where_the_compiler_ends_them, 0,
                        COUNT_OF(texts));
    tcase_add_test(tests, a_name_tells_the_language);
    tcase_add_test(tests, every_line_ending_counts_once);
    tcase_add_test(tests, a_directive_ends_with_its_last_line);
    tcase_add_test(tests, brackets_in_comments_and_literals_are_no_brackets);
    tcase_add_loop_test(tests, a_statement_ends_where_its_last_part_does, 0, COUNT_OF(statements));
    return tests;
}
