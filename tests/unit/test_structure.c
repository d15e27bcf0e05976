#include "unit.h"

#include "binary/bytes.h"
#include "tool/model/patching.h"
#include "tool/source/brackets.h"
#include "tool/source/conditionals.h"
#include "tool/source/definitions.h"
#include "tool/source/expressions.h"
#include "tool/source/statements.h"

static const struct {
    enum language language;
    const char *text, *names;
} definitions[] = {
    {LANGUAGE_C, "int a(void);\nint b(void) { if (c()) { d(); } }\nint e[] = {1};", "b"},
    {LANGUAGE_C, "namespace n { struct S { int f() const { return 1; } int g; }; }", "f"},
    {LANGUAGE_C, "template <class T> T same(T x) noexcept { return x; }", "same"},
    {LANGUAGE_C, "#define F void f() { }\n/* void g() { } */ char *h = \"i() { }\";", ""},
    {LANGUAGE_C, "template <> inline char id<char>(char x) { return x; }", "id"},
    {LANGUAGE_C, "auto f = [](int x) { return x; }; int g = [] { return 1; }(); int h[] = {1};",
     "f"},
    {LANGUAGE_C, "enum E : int { A }; static enum E f(void) { return A; } T (*g[])(int) { f };",
     "f "},
    {LANGUAGE_RUST, "impl<T> S<T> { pub fn f(&self) -> u8 { 1 } }\ntrait U { fn g(); }", "f"},
};

static const char *names_of(struct definitions found)
{
    struct list names = {0};
    for (size_t i = 0; i < found.count; i++)
        list_add(&names, found.items[i].name);
    return list_join(names, " ");
}

START_TEST(only_bodies_are_definitions)
{
    struct source_lines text =
        source_lines_read(text_bytes(definitions[_i].text), definitions[_i].language);
    struct definitions found = definitions_find(&text, NULL);
    ck_assert_str_eq(names_of(found), definitions[_i].names);
}
END_TEST

static const struct {
    const char *text, *names;
} local_classes[] = {
    {"struct S { int f() { return 1; } ~S() {} } s; int g() {}", "f S"},
    {"class C final : B { struct { void f() {} } n; };", "f"},
    {"struct S s{f(1), {2}};", ""},
    {"structure(1) { f() {} }", ""},
};

START_TEST(only_a_class_has_methods)
{
    struct source_lines text = source_lines_read(text_bytes(local_classes[_i].text), LANGUAGE_C);
    struct definitions found = definitions_find_methods(&text, NULL, 1, &(uint32_t){0});
    ck_assert_str_eq(names_of(found), local_classes[_i].names);
}
END_TEST

/* Whether the statement on the second line may be passed over on the way to the fourth. */
static const struct {
    const char *text;
    bool is_conditional;
} ways[] = {
    {"a();\nb();\nc();\nd();", false},      {"if (a)\nb();\nc();\nd();", true},
    {"if (a) {\nb();\n}\nd();", true},      {"if (a) {\nb();\nif (c) { c(); }\nd(); }", false},
    {"case 1:\nb();\ncase 2:\nd();", true},
};

START_TEST(a_statement_is_conditional_until_its_arm_ends)
{
    struct source_lines text = source_lines_read(text_bytes(ways[_i].text), LANGUAGE_C);
    ck_assert(statement_is_conditional(&text, 2, 4) == ways[_i].is_conditional);
}
END_TEST

START_TEST(an_open_parenthesis_is_found_only_within_its_statement)
{
    struct source_lines text =
        source_lines_read(text_bytes("f(a); sizeof (g(b) +\nc); d"), LANGUAGE_C);
    uint64_t open = bracket_open_at(&text, PLACE_AT(2, 1), 0);
    ck_assert_uint_eq(open, PLACE_AT(1, 14));
    ck_assert_str_eq(word_before(&text, open), "sizeof");
    ck_assert_uint_eq(bracket_open_at(&text, PLACE_AT(2, 1), open + 1), 0);
    ck_assert_uint_eq(bracket_open_at(&text, PLACE_AT(2, 5), 0), 0);
}
END_TEST

START_TEST(an_arm_is_in_doubt_unless_it_has_compiled_code_or_is_a_guard)
{
    struct source_lines text = source_lines_read(
        text_bytes("#ifndef G\n#define G\na;\n#if B\nb;\n#else\nc;\n#endif\n#endif\n"), LANGUAGE_C);
    const bool is_compiled[11] = {[7] = true};
    const bool *in_doubt = conditionals_in_doubt(&text, is_compiled);
    ck_assert(!in_doubt[3] && in_doubt[5] && !in_doubt[7]);
}
END_TEST

/* After each condition come where it leads when false and when true. */
static const struct {
    const char *text, *conditions;
} decisions[] = {
    {"if (a && b && c) d();", "a:F1 b:F2 c:FT"},
    {"if (a || b && c) d();", "a:1T b:F2 c:FT"},
    {"while ((a || b) && f(x, y)) d();", "a:12 b:F2 f(x, y):FT"},
    {"x = a > 1 ? b : c;", "a > 1:FT"},
};

static char step_name(int next)
{
    if (next < 0)
        return next == OUTCOME_TRUE ? 'T' : 'F';
    return (char)('0' + next);
}

START_TEST(conditions_lead_to_each_other_as_the_operators_say)
{
    struct source_lines text = source_lines_read(text_bytes(decisions[_i].text), LANGUAGE_C);
    struct written_decisions found = expressions_find_decisions(&text, 1, 1);
    ck_assert_uint_eq(found.count, 1);
    struct list parts = {0};
    for (size_t i = 0; i < found.items[0].count; i++) {
        const struct written_condition *one = &found.items[0].conditions[i];
        list_add(&parts, text_format("%s:%c%c", source_excerpt(&text, one->start, one->end),
                                     step_name(one->next[0]), step_name(one->next[1])));
    }
    ck_assert_str_eq(list_join(parts, " "), decisions[_i].conditions);
}
END_TEST

START_TEST(either_version_and_a_diff_give_the_other)
{
    static const char *const texts[] = {"a\nb\nc\n", "a\nx\ny\nc\n"};
    struct diff diff = {0};
    struct bytes versions[2];
    ck_assert(!diff_read(text_bytes("--- a/f\n+++ b/f\n@@ -2 +2,2 @@\n-b\n+x\n+y\n"), &diff));
    ck_assert(patching_versions(text_bytes(texts[_i]), diff.files, versions));
    for (int side = 0; side < 2; side++)
        ck_assert(bytes_equal(versions[side], text_bytes(texts[side])));
    ck_assert(!patching_versions(text_bytes("a\nz\nc\n"), diff.files, versions));
}
END_TEST

TCase *structure_tests(void)
{
    TCase *tests = tcase_create("structure");
    tcase_add_loop_test(tests, only_bodies_are_definitions, 0, COUNT_OF(definitions));
    tcase_add_loop_test(tests, only_a_class_has_methods, 0, COUNT_OF(local_classes));
    tcase_add_loop_test(tests, a_statement_is_conditional_until_its_arm_ends, 0, COUNT_OF(ways));
    tcase_add_test(tests, an_open_parenthesis_is_found_only_within_its_statement);
    tcase_add_test(tests, an_arm_is_in_doubt_unless_it_has_compiled_code_or_is_a_guard);
    tcase_add_loop_test(tests, conditions_lead_to_each_other_as_the_operators_say, 0,
                        COUNT_OF(decisions));
    tcase_add_loop_test(tests, either_version_and_a_diff_give_the_other, 0, 2);
    return tests;
}
