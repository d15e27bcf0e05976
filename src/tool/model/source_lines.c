#include "tool/model/source_lines.h"

#include "base/arena.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "tool/model/source_text.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_DELIMITER = 16
};

/* What is still open at the end of a line. */
struct lexer {
    const char *closer; /* of a block comment or a raw string, or NULL */
    bool in_comment;
    enum line_kind directive;
};

static struct bytes rest_of(struct bytes line, size_t at)
{
    return bytes_slice(line, at, line.size - at);
}

/* Returns the offset after the string or character that starts at `at`. */
static size_t skip_literal(struct lexer *lexer, struct bytes line, size_t at)
{
    unsigned char quote = line.data[at];
    unsigned char before = at ? line.data[at - 1] : ' ';
    if (quote == '\'' && isxdigit(before) && at + 2 < line.size && line.data[at + 2] != quote)
        return at + 1; /* as in 1'000 */
    size_t length = before == 'R' && quote == '"' ? bytes_find(rest_of(line, at + 1), "(") : 0;
    if (before == 'R' && quote == '"' && length <= LONGEST_DELIMITER &&
        at + 1 + length < line.size) {
        lexer->closer = text_format(")%.*s\"", (int)length, (const char *)line.data + at + 1);
        lexer->in_comment = false;
        return at + 2 + length;
    }
    for (at++; at < line.size && line.data[at] != quote; at++)
        at += line.data[at] == '\\';
    return at + 1;
}

/* The offset of the first thing that is neither a space nor in a comment, or the line's size. */
static size_t scan(struct lexer *lexer, struct bytes line)
{
    size_t first = line.size;
    for (size_t at = 0; at < line.size;) {
        unsigned char character = line.data[at];
        if (lexer->closer) {
            first = lexer->in_comment || first < at ? first : at;
            at += bytes_find(rest_of(line, at), lexer->closer) + strlen(lexer->closer);
            lexer->closer = at <= line.size ? NULL : lexer->closer;
        } else if (character == '/' && at + 1 < line.size && line.data[at + 1] == '/') {
            break;
        } else if (character == '/' && at + 1 < line.size && line.data[at + 1] == '*') {
            lexer->closer = "*/";
            lexer->in_comment = true;
            at += 2;
        } else {
            bool is_space = character <= ' ' || (character == '\\' && at + 1 == line.size);
            first = is_space || first < at ? first : at;
            at = character == '"' || character == '\'' ? skip_literal(lexer, line, at) : at + 1;
        }
    }
    return first;
}

static enum line_kind classify(struct lexer *lexer, struct source_lines *lines, struct bytes line)
{
    bool in_string = lexer->closer && !lexer->in_comment;
    struct bytes rest = rest_of(line, scan(lexer, line));
    enum line_kind kind = lexer->directive ? lexer->directive : LINE_CODE;
    if (!lexer->directive && !in_string && bytes_start_with(rest, "#")) {
        const char *words = bytes_field(rest, 1, rest.size - 1);
        words += strspn(words, " \t");
        kind = text_starts(words, "define") ? LINE_DEFINITION : LINE_DIRECTIVE;
        if (!lines->system_header && text_matches(words, "pragma*GCC*system_header*"))
            lines->system_header = (uint32_t)lines->count;
    }
    bool goes_on = (line.size && line.data[line.size - 1] == '\\') || lexer->closer;
    lexer->directive = goes_on && kind != LINE_CODE ? kind : LINE_EMPTY;
    return rest.size ? kind : LINE_EMPTY;
}

struct source_lines source_lines_read(struct bytes text)
{
    struct source_lines lines = {.known = true};
    struct lexer lexer = {0};
    size_t count = 0;
    for (struct bytes rest = text; rest.size; count++)
        source_text_take_line(&rest);
    lines.items = arena_allocate(count + 1, sizeof *lines.items);
    while (text.size) {
        struct source_line *line = &lines.items[++lines.count];
        line->text = source_text_take_line(&text);
        line->kind = classify(&lexer, &lines, line->text);
    }
    return lines;
}

struct source_lines source_lines_read_as(const char *path, struct bytes text)
{
    const char *extension = text_lower(path_extension(path));
    struct source_lines lines = source_lines_read(text);
    if (text_matches_any(extension, C_EXTENSIONS " .inc .def .y .l") || !*extension)
        return lines;
    lines.system_header = 0;
    for (struct source_line *line = lines.items + 1; line <= lines.items + lines.count; line++) {
        size_t at = 0;
        while (at < line->text.size && line->text.data[at] <= ' ')
            at++;
        bool is_comment =
            text_equal(extension, ".rs") && bytes_start_with(rest_of(line->text, at), "//");
        line->kind = at == line->text.size || is_comment ? LINE_EMPTY : LINE_CODE;
    }
    return lines;
}
