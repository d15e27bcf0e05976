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
