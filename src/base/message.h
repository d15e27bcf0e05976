/* Diagnostics on standard error, prefixed with the program's name. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#if defined __MINGW32__ && !defined __clang__
#define PRINTF_LIKE(index) __attribute__((format(gnu_printf, index, (index) + 1)))
#else
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#endif

void message_set_program(const char *name);

PRINTF_LIKE(1) void warn(const char *format, ...);

/* Reports an error and exits with status 1. */
PRINTF_LIKE(1) _Noreturn void fail(const char *format, ...);

/* Flushes standard output and fails if any of it was lost. */
void finish_output(void);

/* Puts "?" in place of each control character that `kept` does not have, those of UTF-8 included.
 */
void message_tame(char *text, const char *kept);

#endif
