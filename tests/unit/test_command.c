#include "unit.h"

#include "base/file.h"
#include "driver/command/command.h"

#include <string.h>

static const char *error;

static struct command expand(const char *line)
{
    return command_expand(text_split(line, ' '), QUOTING_GNU, &error);
}

static const char *render(const struct command *command)
{
    return list_join(command_render(command), " ");
}

START_TEST(an_untouched_response_file_is_passed_on)
{
    ck_assert(file_write("outer", text_bytes("-a @inner")) &&
              file_write("inner", text_bytes("-b")));
    struct command command = expand("-x @outer @missing");
    ck_assert_uint_eq(command.count, 4);
    ck_assert_str_eq(command.words[2].text, "-b");
    command_insert(&command, 1, text_split("-first", ' '));
    command_insert(&command, command.count, text_split("-last", ' '));
    ck_assert_str_eq(render(&command), "-x -first @outer @missing -last");
}
END_TEST

START_TEST(an_edited_response_file_is_spelled_out)
{
    ck_assert(file_write("one", text_bytes("-a -b -c")) && file_write("two", text_bytes("-d -e")));
    struct command command = expand("@one @two @one");
    command_replace(&command, 1, NULL);
    command_insert(&command, 4, text_split("-new", ' '));
    ck_assert_str_eq(render(&command), "-a -c -d -new -e @one");
}
END_TEST

START_TEST(byte_order_marks_are_understood)
{
    static const unsigned char little[] = {0xff, 0xfe, '-', 0, 0xe9, 0, '\r', 0, '\n', 0, 'b', 0};
    static const unsigned char big[] = {0xfe, 0xff, 0xd8, 0x3d, 0xde, 0x00};
    ck_assert(file_write("little", (struct bytes){little, sizeof little}));
    ck_assert(file_write("big", (struct bytes){big, sizeof big}));
    ck_assert(file_write("eight", text_bytes("\xef\xbb\xbf-c\r\n")));
    struct command command = expand("@little @big @eight");
    ck_assert_str_eq(render(&command), "-\xc3\xa9 b \xf0\x9f\x98\x80 -c");
    ck_assert(file_write("odd", (struct bytes){big, 5}));
    expand("@odd");
    ck_assert_str_eq(error, "odd: the response file is not valid UTF-16");
}
END_TEST

START_TEST(a_cycle_is_an_error)
{
    ck_assert(file_write("one", text_bytes("@two @two")) && file_write("two", text_bytes("@one")));
    expand("@one");
    ck_assert_ptr_nonnull(strstr(error, "include each other"));
}
END_TEST

START_TEST(an_endless_file_is_refused)
{
    expand("@/dev/zero");
    ck_assert_ptr_nonnull(strstr(error, "at most 64 MiB"));
}
END_TEST

TCase *command_tests(void)
{
    TCase *tests = tcase_create("command");
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_test(tests, an_untouched_response_file_is_passed_on);
    tcase_add_test(tests, an_edited_response_file_is_spelled_out);
    tcase_add_test(tests, byte_order_marks_are_understood);
    tcase_add_test(tests, a_cycle_is_an_error);
    tcase_add_test(tests, an_endless_file_is_refused);
    return tests;
}
