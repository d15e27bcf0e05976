#include "unit.h"

#include "driver/command/classify.h"
#include "driver/command/request.h"

#include <string.h>

static struct job classify_line(const char *line, enum syntax syntax)
{
    const char *error;
    struct command command = command_expand(text_split(line, ' '), QUOTING_GNU, &error);
    return classify(&command, syntax);
}

static const struct {
    enum syntax syntax;
    const char *line, *phases;
} lines[] = {
    {SYNTAX_GNU, "a.c", "compile link"},
    {SYNTAX_GNU, "-c a.cpp -MD -MF a.d", "compile"},
    {SYNTAX_GNU, "-MM a.c", "compile"},
    {SYNTAX_GNU, "a.o -lm", "link"},
    {SYNTAX_GNU, "a.o -o -c", "link"},
    {SYNTAX_GNU, "a.o -Xlinker -E -MT -S", "link"},
    {SYNTAX_GNU, "-c a.s b.S", ""},
    {SYNTAX_GNU, "a.h", "compile"},
    {SYNTAX_GNU, "-x c++-header a.c", "compile"},
    {SYNTAX_GNU, "-xc - -x none a.o", "compile link"},
    {SYNTAX_GNU, "-x assembler a.c", "link"},
    {SYNTAX_GNU, "-c -- -c.c", "compile"},
    {SYNTAX_GNU, "-include a.h a.o", "link"},
    {SYNTAX_GNU, "-v", ""},
    {SYNTAX_GNU, "-Wl,--version", ""},
    {SYNTAX_GNU, "a.c -print-search-dirs", ""},
    {SYNTAX_CL, "/c a.c /Foa.obj", "compile"},
    {SYNTAX_CL, "/c -- /Users/a.c", "compile"},
    {SYNTAX_CL, "/c /Users/a.c", ""},
    {SYNTAX_CL, "/c /home/a.C", "compile"},
    {SYNTAX_CL, "/Tpa.txt", "compile link"},
    {SYNTAX_CL, "a.obj /link /c b.c", "link"},
    {SYNTAX_CL, "a.c /clang:-c", "compile"},
};

START_TEST(phases_follow_from_inputs_and_options)
{
    struct job job = classify_line(lines[_i].line, lines[_i].syntax);
    const char *phases = text_format("%s%s%s", job.compiles ? "compile" : "",
                                     job.compiles && job.links ? " " : "", job.links ? "link" : "");
    ck_assert_msg(text_equal(phases, lines[_i].phases), "%s: %s", lines[_i].line, phases);
}
END_TEST

START_TEST(the_last_profile_flag_counts)
{
    struct job job = classify_line("-fprofile-instr-generate=a -fprofile-instr-generate=b "
                                   "-fcs-profile-generate -fno-profile-generate "
                                   "-fno-profile-continuous -fprofile-continuous=remap",
                                   SYNTAX_GNU);
    ck_assert_str_eq(job.coverage.value, "b");
    ck_assert_int_eq(job.context.choice, CHOICE_OFF);
    ck_assert_str_eq(job.continuous.value, "remap");
    ck_assert_uint_eq(job.own_flags.count, 2);
}
END_TEST

START_TEST(only_target_flags_reach_the_runtime)
{
    struct job job =
        classify_line("-O2 -m32 -mavx2 -target arm --sysroot=/s -isystem /i -B/b a.c", SYNTAX_GNU);
    ck_assert_str_eq(list_join(job.target_flags, " "), "-m32 -target arm --sysroot=/s -B/b");
    ck_assert_uint_eq(job.header_flags.count, 0);
    job = classify_line("-isystem /i -nostdlibinc a.c", SYNTAX_GNU);
    ck_assert_str_eq(list_join(job.header_flags, " "), "-isystem /i -nostdlibinc");
}
END_TEST

START_TEST(a_missing_value_is_noticed)
{
    ck_assert(classify_line("a.c -o", SYNTAX_GNU).malformed);
    ck_assert(classify_line("a.c -sectalign a b", SYNTAX_GNU).malformed);
    ck_assert(!classify_line("a.c -o a", SYNTAX_GNU).malformed);
}
END_TEST

START_TEST(option_tables_are_sorted_and_reachable)
{
    size_t count;
    const struct option *options = options_for(_i, &count);
    for (size_t i = 0; i < count; i++) {
        ck_assert(i == 0 || strcmp(options[i - 1].name, options[i].name) < 0);
        const char *value = options[i].forms & FORM_EQUALS ? "=v" : "";
        ck_assert_int_eq(option_match(text_format("-%s%s", options[i].name, value), _i).role,
                         options[i].role);
    }
}
END_TEST

START_TEST(compilers_are_told_from_inputs)
{
    struct list yes =
        text_split("cc gcc-12 /opt/x/clang-cl clang++-19 x86_64-w64-mingw32-gcc-win32 "
                   "aarch64-linux-gnu-g++-12 Clang.EXE",
                   ' ');
    struct list no =
        text_split("gcc.c my-gcc.o clang-tidy gcc-12.o main.cc -gcc profcc ccache", ' ');
    for (size_t i = 0; i < yes.count; i++)
        ck_assert_msg(is_compiler_name(yes.items[i]), "%s", yes.items[i]);
    for (size_t i = 0; i < no.count; i++)
        ck_assert_msg(!is_compiler_name(no.items[i]), "%s", no.items[i]);
}
END_TEST

TCase *classify_tests(void)
{
    TCase *tests = tcase_create("classify");
    tcase_add_loop_test(tests, phases_follow_from_inputs_and_options, 0, COUNT_OF(lines));
    tcase_add_test(tests, the_last_profile_flag_counts);
    tcase_add_test(tests, only_target_flags_reach_the_runtime);
    tcase_add_test(tests, a_missing_value_is_noticed);
    tcase_add_loop_test(tests, option_tables_are_sorted_and_reachable, SYNTAX_GNU, SYNTAX_CL + 1);
    tcase_add_test(tests, compilers_are_told_from_inputs);
    return tests;
}
