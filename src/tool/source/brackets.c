#include "tool/source/brackets.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_CALL_LINES = 5000
};

/* Moves to the next character, and returns it; 0 at the end of the text. */
static unsigned char advance(const struct source_lines *text, uint64_t *place)
{
    if (!LINE_OF(*place) || LINE_OF(*place) > text->count)
        return 0;
    const struct source_line *line = &text->items[LINE_OF(*place)];
    if (COLUMN_OF(*place) && COLUMN_OF(*place) <= line->text.size)
        return line->code[COLUMN_OF((*place)++) - 1];
    *place = PLACE_AT(LINE_OF(*place) + 1, 1);
    return ' ';
}

static bool is_in_name(unsigned char character)
{
    return isalnum(character) || character == '_';
}

uint64_t bracket_closing_call(const struct source_lines *text, uint64_t start)
{
    uint64_t place = start;
    int depth = 0;
    for (uint64_t at = place; LINE_OF(place) - LINE_OF(start) < LONGEST_CALL_LINES; at = place) {
        unsigned char character = advance(text, &place);
        if (!character ||
            (!depth && character != '(' && !isalnum(character) && !strchr("_:<>! \t", character)))
            break;
        if (character == '(')
            depth++;
        else if (character == ')' && !--depth)
            return at;
    }
    return start;
}

const char *word_take(const struct source_lines *text, uint64_t *place, uint64_t end)
{
    struct buffer word = {0};
    for (uint64_t next = *place; *place < end; *place = next) {
        unsigned char character = advance(text, &next);
        bool is_part = is_in_name(character);
        if (!character || (word.size && !is_part))
            break;
        if (isspace(character))
            continue;
        buffer_add_char(&word, (char)character);
        if (!is_part) {
            *place = next;
            break;
        }
    }
    return buffer_text(&word);
}

unsigned char character_at(const struct source_lines *text, uint64_t place)
{
    return advance(text, &place);
}

unsigned char character_before(const struct source_lines *text, uint64_t place)
{
    size_t end = COLUMN_OF(place) - 1;
    for (uint32_t number = LINE_OF(place); number && number <= text->count; number--) {
        const struct source_line *line = &text->items[number];
        for (size_t at = end < line->text.size ? end : line->text.size;
             at-- > 0 && line->kind != LINE_DIRECTIVE;)
            if (line->code[at] > ' ')
                return line->code[at];
        end = SIZE_MAX;
    }
    return 0;
}

uint64_t bracket_open_at(const struct source_lines *text, uint64_t place, uint64_t limit)
{
    size_t end = COLUMN_OF(place) - 1;
    int depth = 0;
    for (uint32_t number = LINE_OF(place); number && number <= text->count; number--) {
        const struct source_line *line = &text->items[number];
        for (size_t column = end < line->text.size ? end : line->text.size; column; column--) {
            unsigned char character = line->code[column - 1];
            if (PLACE_AT(number, column) < limit || character == ';' || character == '{')
                return 0;
            depth += (character == ')') - (character == '(');
            if (depth < 0)
                return PLACE_AT(number, column);
        }
        end = SIZE_MAX;
    }
    return 0;
}

const char *word_before(const struct source_lines *text, uint64_t place)
{
    uint64_t end = place;
    while (COLUMN_OF(end) > 1 && isspace(character_at(text, end - 1)))
        end--;
    uint64_t start = COLUMN_OF(end) > 1 ? start_of_name_before(text, end) : end;
    return word_take(text, &start, end);
}

uint64_t start_of_name_before(const struct source_lines *text, uint64_t place)
{
    if (!is_in_name(character_at(text, place - 1)))
        return place;
    const unsigned char *code = text->items[LINE_OF(place)].code;
    size_t end = COLUMN_OF(place) - 1;
    size_t start = end;
    while (start && is_in_name(code[start - 1]))
        start--;
    return code_has_operand(code + start, end - start) ? place - (end - start) : place;
}

uint64_t bracket_after_arguments(const struct source_lines *text, uint64_t place)
{
    uint64_t next = place;
    unsigned char character = character_at(text, place - 1);
    if (!is_in_name(character))
        return place;
    while ((character = advance(text, &next)) == ' ' || character == '\t')
        continue;
    uint64_t closing = character == '(' && start_of_name_before(text, place) != place
                           ? bracket_closing_call(text, place)
                           : place;
    return closing == place ? place : closing + 1;
}

uint64_t bracket_closing_brace(const struct source_lines *text, uint64_t place)
{
    int depth = 0;
    for (uint64_t at = place;; at = place) {
        unsigned char character = advance(text, &place);
        depth += (character == '{') - (character == '}');
        if (!character || depth < 0)
            return 0;
        if (character == '}' && !depth)
            return at;
    }
}

bool bracket_closes_next(const struct source_lines *text, uint64_t place)
{
    unsigned char character;
    while ((character = advance(text, &place)) == ' ' || character == '\t')
        continue;
    return character == ')';
}
