#include "tool/system/terminal.h"

#include "base/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static bool takes_escapes(int descriptor)
{
    const char *kind = process_variable("TERM");
    return kind && !text_equal(kind, "dumb") && isatty(descriptor);
}

bool terminal_is_present(void)
{
    return takes_escapes(STDOUT_FILENO);
}

const char *terminal_paint(enum colour colour, const char *text)
{
    if (!terminal_is_present() || process_variable("NO_COLOR"))
        return text;
    return text_format("\033[%dm%s\033[0m", (int)colour, text);
}

bool terminal_shows_progress(void)
{
    static int shows = -1; /* it is asked for each file */
    if (shows < 0)
        shows = takes_escapes(STDERR_FILENO);
    return shows;
}

void terminal_progress(const char *doing, size_t done, size_t total)
{
    if (terminal_shows_progress())
        fprintf(stderr, "\033[K%s\r",
                done < total ? text_format("%s: %zu of %zu", doing, done, total) : "");
}

size_t terminal_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

const char *terminal_cell(const char *text, size_t width)
{
    size_t used = terminal_width(text);
    char *cell = text_format("%s%*s", text, (int)(used < width ? width - used : 0), "");
    message_tame(cell, "");
    return cell;
}

const char *counted(uint64_t count, const char *noun)
{
    return text_format("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *first_and_others(struct list names)
{
    if (names.count < 2)
        return names.count ? names.items[0] : NULL;
    return text_format("%s and %s", names.items[0], counted(names.count - 1, "other"));
}
