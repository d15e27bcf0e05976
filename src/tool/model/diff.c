#include "tool/model/diff.h"

#include "base/arena.h"
#include "base/map.h"
#include "base/path.h"
#include "base/unicode.h"
#include "binary/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_HEADER = 1 << 14
};

struct reading {
    struct diff *diff;
    struct bytes rest;
    size_t number;
    struct map names;
    const char *line_end;
    struct changed_file next; /* what the headers so far say of the next file */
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
static const char *unquote(const char *at)
{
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

static const char *read_name(struct bytes line)
{
    while (line.size > 4 && line.data[line.size - 1] == ' ')
        line.size--;
    const char *name = unquote(bytes_field(line, 4, line.size - 4));
    return text_equal(name, "/dev/null") ? NULL : name;
}

/* Of the places at which a separator parts two names, the one where their ends agree the most. */
static void split_names(const char *both, const char *separator, struct changed_file *file)
{
    size_t most = 0;
    file->name = file->old_name = NULL;
    for (const char *at = both; strlen(both) < LONGEST_HEADER && (at = strstr(at, separator));
         at++) {
        const char *old = unquote(text_copy(both, (size_t)(at - both)));
        const char *new = unquote(at + strlen(separator));
        if (!file->name || path_shared_ending(old, new) > most) {
            most = path_shared_ending(old, new);
            file->old_name = old;
            file->name = new;
        }
    }
    if (file->name && text_equal(file->old_name, "/dev/null"))
        file->old_name = NULL;
    else if (file->name && text_equal(file->name, "/dev/null"))
        file->name = NULL;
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
    old[0] += !old[1];
    new[0] += !new[1];
    for (bool is_in_change = false; old[1] || new[1];) {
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
        if (sign != ' ' && !is_in_change)
            *ARENA_PUSH(file->edits, file->edit_count) =
                (struct edit){{{.first = (uint32_t)old[0]}, {.first = (uint32_t)new[0]}}};
        struct edit_side *side =
            sign == ' ' ? NULL : &file->edits[file->edit_count - 1].sides[sign == '+'];
        if (side)
            *ARENA_PUSH(side->lines, side->count) = bytes_slice(line, 1, line.size - 1);
        file->is_opaque |= bytes_start_with(line, "+Subproject commit ") && file->count == 1;
        is_in_change = sign != ' ';
        new[0] += sign != '-';
        old[0] += sign != '+';
    }
    return bytes_start_with(reading->rest, "+") ? "the hunk has more lines than its header counts"
                                                : NULL;
}

static const char *add_file(struct reading *reading, struct changed_file file)
{
    reading->next = (struct changed_file){0};
    if (!file.name && !file.old_name)
        return NULL;
    if (file.name && (file.edit_count || file.is_opaque) &&
        !map_add(&reading->names, text_bytes(file.name)))
        return text_format("%s is changed a second time; give one diff of the whole change",
                           file.name);
    *ARENA_PUSH(reading->diff->files, reading->diff->count) = file;
    return NULL;
}

/* Both names are of one file, so what differs at their starts is a prefix. */
static void learn_prefix(struct diff *diff, const char *old, const char *new)
{
    size_t prefix = strlen(new) - path_shared_ending(old, new);
    if (prefix > diff->prefix_bytes && prefix < strlen(new) - strlen(path_base(new)))
        diff->prefix_bytes = prefix;
}

static const char *read_file(struct reading *reading, const char *old_name)
{
    struct changed_file file = {.name = read_name(take_line(reading)),
                                .old_name = old_name,
                                .is_link = reading->next.is_link};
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
    if (file.name && old_name && !reading->next.name && *old_name != *file.name &&
        text_matches(file.name, "?/*") && text_matches(old_name, "?/*"))
        learn_prefix(reading->diff, old_name, file.name);
    return add_file(reading, file);
}

/* A file that is renamed and not changed, or made empty, has only git's header. */
static const char *close_header(struct reading *reading)
{
    return add_file(reading, reading->next);
}

static const char *read_git_header(struct reading *reading, const char *names)
{
    const char *problem = close_header(reading);
    struct changed_file *next = &reading->next;
    split_names(names, " ", next);
    bool is_moved =
        bytes_start_with(reading->rest, "similarity ") ||
        bytes_hold(bytes_slice(reading->rest, 0, reading->rest.size < 64 ? reading->rest.size : 64),
                   "\nsimilarity ");
    if (next->name && !is_moved) {
        learn_prefix(reading->diff, next->old_name, next->name);
        reading->diff->lacks_prefixes |= text_equal(next->old_name, next->name);
    }
    return problem;
}

/* With diff.submodule=diff, the submodule's own diff follows that line. */
static const char *read_submodule(struct reading *reading, const char *text)
{
    const char *problem = close_header(reading);
    char *name = text_format("%s", text);
    char *end = strstr(name, " contains ");
    for (char *at = name; !end && (at = strchr(at, ' ')); at++)
        if (text_starts(at + 1 + strspn(at + 1, "0123456789abcdef"), ".."))
            end = at;
    if (problem || !end || text_ends(text, " untracked content") || text_ends(text, " deleted)") ||
        (bytes_start_with(reading->rest, "diff --git ") &&
         strstr(bytes_field(reading->rest, 0, bytes_find(reading->rest, "\n")),
                text_format("%.*s/", (int)(end - name), name))))
        return problem;
    *end = '\0';
    list_add(&reading->diff->submodules, name);
    return NULL;
}

/* Returns NULL, or a problem. `is_header` is set if the line shows that this is a diff. */
static const char *read_line(struct reading *reading, struct bytes line, bool *is_header)
{
    const char *text = bytes_field(line, 0, line.size);
    bool starts_file = text_starts(text, "--- ") && bytes_start_with(reading->rest, "+++ ");
    *is_header |= starts_file ||
                  text_matches_any(text, "diff?--git?* Binary?files?* Only?in?* Submodule?*..*");
    if (starts_file)
        return read_file(reading, read_name(line));
    if (text_starts(text, "diff --git "))
        return read_git_header(reading, text_after(text, "diff --git "));
    if (text_starts(text, "Submodule "))
        return read_submodule(reading, text_after(text, "Submodule "));
    if (text_matches(text, "Binary files * differ") && !reading->next.name)
        split_names(
            text_copy(text + strlen("Binary files "), line.size - strlen("Binary files  differ")),
            " and ", &reading->next);
    if (text_matches_any(text, "Binary?files?*?differ GIT?binary?patch")) {
        reading->next.is_opaque = true;
        return close_header(reading);
    }
    if (text_starts(text, "deleted file mode "))
        reading->next.name = NULL;
    if (text_starts(text, "new file mode "))
        reading->next.old_name = NULL;
    reading->next.is_link |= text_matches_any(text, "new?*mode?120000 index?*?120000");
    if (text_starts(text, "@@ -"))
        return "this hunk follows no '---' and '+++' lines, or the one before has more "
               "lines than it counts";
    return text_starts(text, "--- ") && !reading->rest.size ? "the diff ends within a header"
                                                            : NULL;
}

/* As git writes it with color.diff=always. */
static struct bytes without_colours(struct bytes text)
{
    if (!bytes_hold(text, "\033[1mdiff ") && !bytes_hold(text, "\033[1m--- "))
        return text;
    struct buffer plain = {0};
    while (text.size) {
        size_t start = bytes_find(text, "\033[");
        size_t end = start + strlen("\033[");
        while (end < text.size && text.data[end] && strchr("0123456789;", text.data[end]))
            end++;
        buffer_add(&plain, text.data, start);
        text = bytes_slice(text, end + 1, text.size - end - 1);
    }
    return buffer_bytes(&plain);
}

const char *diff_read(struct bytes text, struct diff *diff)
{
    text = without_colours(unicode_text(text));
    struct reading reading = {diff, text, 0, {0}, bytes_find(text, "\n") < text.size ? "\n" : "\r",
                              {0}};
    const char *problem = NULL;
    bool has_text = false;
    bool has_header = false;
    while (reading.rest.size && !problem) {
        struct bytes line = take_line(&reading);
        has_text |= line.size != 0;
        problem = read_line(&reading, line, &has_header);
    }
    if (!problem)
        problem = close_header(&reading);
    map_free(&reading.names);
    if (!problem && has_text && !has_header)
        return "1: this is not a unified diff; make one with 'git diff --no-color' or 'diff -u'";
    return problem ? text_format("%zu: %s", reading.number, problem) : NULL;
}
