#include "base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_MESSAGE = 1 << 16
};

static const char *program = "profcc";

void message_set_program(const char *name)
{
    program = name;
}

/* A byte from 0x80 to 0x9f is a control character too, unless it goes on with one of UTF-8. */
void message_tame(char *text, const char *kept)
{
    char *to = text;
    int owed = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_continuation = (*at & 0xc0) == 0x80 && owed;
        bool is_pair = *at == 0xc2 && (at[1] & 0xe0) == 0x80;
        bool is_control = is_pair || *at == 0x7f || (*at < ' ' && !strchr(kept, *at)) ||
                          ((*at & 0xe0) == 0x80 && !is_continuation);
        owed =
            is_continuation ? owed - 1 : !is_pair * ((*at >= 0xc2) + (*at >= 0xe0) + (*at >= 0xf0));
        *to++ = (char)(is_control ? '?' : *at);
        at += is_pair;
    }
    *to = '\0';
}

__attribute__((format(printf, 2, 0))) static void say(const char *kind, const char *format,
                                                      va_list arguments)
{
    static char text[LONGEST_MESSAGE];
    vsnprintf(text, sizeof text, format, arguments);
    message_tame(text, "\t\n");
    fprintf(stderr, "%s: %s: %s\n", program, kind, text);
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("warning", format, arguments);
    va_end(arguments);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    say("error", format, arguments);
    va_end(arguments);
    exit(1);
}

void finish_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output: %s", strerror(errno));
}
