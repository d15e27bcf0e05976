#include "tool/source/brackets.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_CALL_LINES = 200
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

uint64_t bracket_closing_call(const struct source_lines *text, uint64_t start)
{
    uint64_t place = start;
    int depth = 0;
    for (uint64_t at = place; LINE_OF(place) - LINE_OF(start) < LONGEST_CALL_LINES; at = place) {
        unsigned char character = advance(text, &place);
        if (!character ||
            (!depth && character != '(' && !isalnum(character) && !strchr("_:<>! ", character)))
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
        bool is_part = isalnum(character) || character == '_';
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

uint64_t bracket_after_arguments(const struct source_lines *text, uint64_t place)
{
    uint64_t next = place;
    unsigned char character = character_at(text, place - 1);
    if (!isalnum(character) && character != '_')
        return place;
    while ((character = advance(text, &next)) == ' ' || character == '\t')
        continue;
    uint64_t closing = character == '(' ? bracket_closing_call(text, place) : place;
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
