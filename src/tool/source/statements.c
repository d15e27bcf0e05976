#include "tool/source/statements.h"

#include "tool/source/brackets.h"

#include <string.h>

enum {
    DEEPEST_STATEMENT = 200
};

/* The place after the first `last` that is outside all brackets. */
static uint64_t skip_past(const struct source_lines *text, uint64_t place, char last)
{
    int depth = 0;
    for (const char *word; *(word = word_take(text, &place, UINT64_MAX)) && depth >= 0;) {
        depth += (strchr("([{", *word) != NULL) - (strchr(")]}", *word) != NULL);
        if (!depth && *word == last)
            return place;
    }
    return 0;
}

static uint64_t skip_statement(const struct source_lines *text, uint64_t start, int depth)
{
    uint64_t place = start;
    const char *word =
        start && depth < DEEPEST_STATEMENT ? word_take(text, &place, UINT64_MAX) : "";
    if (!*word)
        return 0;
    if (*word == '{')
        return skip_past(text, start, '}');
    if (text_equal(word, "do"))
        return skip_statement(text, skip_statement(text, place, depth + 1), depth + 1);
    if (!text_matches_any(word, "if for while switch"))
        return skip_past(text, start, ';');
    uint64_t end = skip_statement(text, skip_past(text, place, ')'), depth + 1);
    place = end;
    if (end && *word == 'i' && text_equal(word_take(text, &place, UINT64_MAX), "else"))
        return skip_statement(text, place, depth + 1);
    return end;
}

uint64_t statement_end(const struct source_lines *text, uint64_t place)
{
    return skip_statement(text, place, 0);
}

/* A brace that follows one of these starts a list of values, and not a block. */
static bool opens_list(const struct source_lines *text, uint64_t brace)
{
    unsigned char before = character_before(text, brace);
    return before && strchr("=,({", before);
}

bool statement_joins(const struct source_lines *text, uint32_t first, uint32_t last)
{
    if (last > text->count || last - first > LONGEST_STATEMENT_LINES)
        return false;
    for (uint32_t line = first; line < last; line++) {
        const struct source_line *own = &text->items[line];
        size_t end = own->kind == LINE_CODE ? own->text.size : 0;
        while (end && own->code[end - 1] <= ' ')
            end--;
        unsigned char ending = end ? own->code[end - 1] : ' ';
        if (own->kind == LINE_DIRECTIVE || ending == ';' || ending == '}' ||
            (ending == '{' && !opens_list(text, PLACE_AT(line, end))))
            return false;
    }
    return true;
}

bool statement_is_conditional(const struct source_lines *text, uint32_t line, uint32_t later)
{
    uint64_t place = PLACE_AT(line, 1);
    unsigned char before = character_before(text, place);
    uint64_t end = before == ')' || before == 'e' ? statement_end(text, place) : 0;
    if (end && LINE_OF(end) < later)
        return true;
    int depth = 0;
    for (const char *word; *(word = word_take(text, &place, PLACE_AT(later, 1)));) {
        depth += (*word == '{') - (*word == '}');
        if (depth < 0 || (!depth && text_matches_any(word, "case default")))
            return true;
    }
    return false;
}
