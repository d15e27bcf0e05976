#include "tool/model/diff.h"

#include "base/arena.h"
#include "base/map.h"
#include "base/unicode.h"
#include "binary/bytes.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    struct diff *diff;
    struct bytes rest;
    size_t number;
    struct map names;
    const char *line_end;
};

/* A lone CR is a part of the line that git compares, unless the diff has no other line ends. */
static struct bytes take_line(struct reading *reading)
{
    struct bytes line = bytes_slice(reading->rest, 0, bytes_find(reading->rest, reading->line_end));
    reading->rest = bytes_slice(reading->rest, line.size + 1, reading->rest.size - line.size - 1);
    reading->number++;
    line.size -= line.size && line.data[line.size - 1] == '\r';
    return line;
}

/* git quotes an unusual name as C would. Any other ends at a tab, which one with spaces always has.
 */
static const char *read_name(struct bytes line)
{
    while (line.size > 4 && line.data[line.size - 1] == ' ')
        line.size--;
    const char *at = bytes_field(line, 4, line.size - 4);
    if (*at != '"')
        return text_field(at, "", "\t");
    struct buffer name = {0};
    for (at++; *at && *at != '"'; at++) {
        static const char letters[] = "abtnvfr";
        bool is_escape = *at == '\\' && at[1];
        at += is_escape;
        const char *letter = is_escape ? strchr(letters, *at) : NULL;
        if (is_escape && strspn(at, "01234567") >= 3) {
            buffer_add_char(&name, (char)strtol(text_copy(at, 3), NULL, 8));
            at += 2;
        } else {
            buffer_add_char(&name, letter ? (char)('\a' + (letter - letters)) : *at);
        }
    }
    return buffer_text(&name);
}

/* "START" or "START,COUNT" after `sign`. Returns what follows, or NULL. */
static char *read_range(char *text, const char *sign, unsigned long range[2])
{
    text = text ? (char *)text_after(text, sign) : NULL;
    if (!text || !strspn(text, "0123456789"))
        return NULL;
    range[0] = strtoul(text, &text, 10);
    range[1] = *text == ',' ? strtoul(text + 1, &text, 10) : 1;
    return range[0] <= DIFF_LAST_LINE && range[1] <= DIFF_LAST_LINE ? text : NULL;
}

/* An added line may look like a header, so the lines are counted. Editors strip the space from an
 * empty line of context. */
static const char *read_hunk(struct reading *reading, struct bytes head, struct changed_file *file)
{
    unsigned long old[2] = {0};
    unsigned long new[2] = {0};
    const char *end =
        read_range(read_range(bytes_field(head, 0, head.size), "@@ -", old), " +", new);
    if (!end || !text_starts(end, " @@"))
        return "this hunk's header is not '@@ -LINE,COUNT +LINE,COUNT @@'";
    if (new[1] && (!new[0] || new[0] + new[1] - 1 > DIFF_LAST_LINE))
        return "this hunk's header names a line that no source has";
    while (old[1] || new[1]) {
        if (!reading->rest.size)
            return "the diff ends within a hunk";
        struct bytes line = take_line(reading);
        unsigned char sign = line.size ? line.data[0] : ' ';
        if (sign == '\\')
            continue;
        if (!sign || !strchr(" +-", sign) || (sign != '+' && !old[1]--) ||
            (sign != '-' && !new[1]--))
            return "the hunk does not have the lines that its header counts";
        if (sign == '+')
            *ARENA_PUSH(file->lines, file->count) = (uint32_t)new[0];
        new[0] += sign != '-';
    }
    return bytes_start_with(reading->rest, "+") ? "the hunk has more lines than its header counts"
                                                : NULL;
}

static const char *read_file(struct reading *reading, const char *old_name)
{
    struct changed_file file = {.name = read_name(take_line(reading))};
    reading->diff->has_prefixes |= text_matches(file.name, "?/*") &&
                                   (text_equal(old_name, "/dev/null") ||
                                    (text_matches(old_name, "?/*") && *old_name != *file.name));
    if (!bytes_start_with(reading->rest, "@@ "))
        return bytes_start_with(reading->rest, "@@@")
                   ? "this is the combined diff of a merge; compare with one parent"
                   : "a hunk should follow this header";
    while (bytes_start_with(reading->rest, "@@ ") || bytes_start_with(reading->rest, "\\")) {
        struct bytes line = take_line(reading);
        const char *problem = line.data[0] == '@' ? read_hunk(reading, line, &file) : NULL;
        if (problem)
            return problem;
    }
    if (text_equal(file.name, "/dev/null"))
        return NULL;
    if (!map_add(&reading->names, text_bytes(file.name)))
        return text_format("%s is changed a second time; give one diff of the whole change",
                           file.name);
    if (file.count)
        *ARENA_PUSH(reading->diff->files, reading->diff->count) = file;
    return NULL;
}

const char *diff_read(struct bytes text, struct diff *diff)
{
    text = unicode_text(text);
    struct reading reading = {diff, text, 0, {0}, bytes_find(text, "\n") < text.size ? "\n" : "\r"};
    const char *problem = NULL;
    bool has_text = false;
    bool has_header = false;
    while (reading.rest.size && !problem) {
        struct bytes line = take_line(&reading);
        bool starts_file = bytes_start_with(line, "--- ") && bytes_start_with(reading.rest, "+++ ");
        has_text |= line.size != 0;
        has_header |= starts_file || bytes_start_with(line, "diff --git ") ||
                      bytes_start_with(line, "Binary files ") || bytes_start_with(line, "Only in ");
        if (starts_file)
            problem = read_file(&reading, read_name(line));
        else if (bytes_start_with(line, "@@ -"))
            problem = "this hunk follows no '---' and '+++' lines, or the one before has more "
                      "lines than it counts";
        else if (bytes_start_with(line, "--- ") && !reading.rest.size)
            problem = "the diff ends within a header";
    }
    map_free(&reading.names);
    if (!problem && has_text && !has_header)
        return "1: this is not a unified diff; make one with 'git diff --no-color' or 'diff -u'";
    return problem ? text_format("%zu: %s", reading.number, problem) : NULL;
}
