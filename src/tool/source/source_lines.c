#include "tool/source/source_lines.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "tool/source/source_text.h"

#include <ctype.h>
#include <string.h>

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* `first` is the offset of the first code since a line break. */
static enum line_kind kind_starting_at(struct source_lines *lines, size_t first)
{
    const struct source_line *line = &lines->items[lines->count];
    if (lines->language != LANGUAGE_C || line->code[first] != '#')
        return LINE_CODE;
    const char *words = skip_spaces(source_line_code(lines, (uint32_t)lines->count) + first + 1);
    if (!lines->system_header && text_matches(words, "pragma*GCC*system_header*"))
        lines->system_header = (uint32_t)lines->count;
    return text_starts(words, "define") ? LINE_DEFINITION : LINE_DIRECTIVE;
}

struct source_lines source_lines_read(struct bytes file, enum language language)
{
    struct source_lines lines = {
        .known = true, .may_have_markers = bytes_hold(file, "COV"), .language = language};
    struct bytes text = source_text_without_mark(file);
    struct bytes code = lexer_code(text, language);
    size_t count = 0;
    for (struct bytes rest = text; rest.size; count++)
        source_text_take_line(&rest);
    lines.items = arena_allocate(count + 1, sizeof *lines.items);
    enum line_kind continued = LINE_EMPTY; /* by a splice, a comment or a string */
    for (struct bytes rest = text; rest.size;) {
        struct source_line *line = &lines.items[++lines.count];
        line->code = code.data + (rest.data - text.data);
        line->text = source_text_take_line(&rest);
        size_t first = 0;
        while (first < line->text.size && line->code[first] <= ' ')
            first++;
        if (first < line->text.size && continued == LINE_EMPTY)
            continued = kind_starting_at(&lines, first);
        line->kind = first < line->text.size ? continued : LINE_EMPTY;
        if (line->code[line->text.size] < ' ')
            continued = LINE_EMPTY;
    }
    return lines;
}

static bool is_in_operand(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte == CODE_LITERAL || byte >= 0x80;
}

bool code_has_operand(const unsigned char *code, size_t size)
{
    static const char *const frames[] = {"do", "else", "for", "try", "while"};
    for (size_t at = 0, end = 0; at < size; at = ++end) {
        while (end < size && is_in_operand(code[end]))
            end++;
        bool is_operand = end > at;
        for (size_t i = 0; i < COUNT_OF(frames) && is_operand; i++)
            is_operand = code[at] != (unsigned char)*frames[i] || strlen(frames[i]) != end - at ||
                         memcmp(code + at, frames[i], end - at) != 0;
        if (is_operand)
            return true;
    }
    return false;
}

const char *source_line_code(const struct source_lines *lines, uint32_t line)
{
    if (!line || line > lines->count)
        return "";
    return text_copy((const char *)lines->items[line].code, lines->items[line].text.size);
}

const char *source_line_comments(const struct source_lines *lines, uint32_t line)
{
    if (!line || line > lines->count)
        return "";
    struct bytes text = lines->items[line].text;
    char *comments = text_copy((const char *)text.data, text.size);
    for (size_t at = 0; at < text.size && lines->language != LANGUAGE_OTHER; at++)
        if (lines->items[line].code[at] != CODE_BLANK)
            comments[at] = ' ';
    return comments;
}

const char *source_excerpt(const struct source_lines *lines, uint64_t start, uint64_t end)
{
    enum {
        LONGEST = 200
    };
    struct buffer excerpt = {0};
    bool has_space = false;
    for (uint32_t number = LINE_OF(start);
         number && number <= LINE_OF(end) && number <= lines->count; number++) {
        const struct source_line *line = &lines->items[number];
        size_t at = number == LINE_OF(start) && COLUMN_OF(start) ? COLUMN_OF(start) - 1 : 0;
        for (; at < line->text.size && PLACE_AT(number, at + 1) < end; at++) {
            if (excerpt.size >= LONGEST && (line->text.data[at] & 0xc0) != 0x80)
                return text_format("%s...", buffer_text(&excerpt));
            if (line->code[at] > ' ' && has_space && excerpt.size)
                buffer_add_char(&excerpt, ' ');
            has_space = line->code[at] <= ' ';
            if (!has_space)
                buffer_add_char(&excerpt, (char)line->text.data[at]);
        }
        has_space = true;
    }
    return buffer_text(&excerpt);
}
