#include "tool/source/expressions.h"

#include "base/arena.h"
#include "tool/source/brackets.h"

#include <string.h>

enum {
    DEEPEST_NESTING = 100
};

struct token {
    const char *text;
    uint64_t start, end;
    size_t partner; /* of a bracket that opens; else the token itself */
};

struct parser {
    struct token *tokens;
    size_t count;
    struct written_decisions found;
};

/* The tokens from `first` on, before `end`. */
struct range {
    size_t first, end;
};

static bool is_token(const struct parser *parser, size_t at, const char *choices)
{
    if (at >= parser->count)
        return false;
    const char *text = parser->tokens[at].text;
    size_t length = strlen(text);
    for (const char *found = choices; (found = strstr(found, text)); found++)
        if ((found == choices || found[-1] == ' ') && (!found[length] || found[length] == ' '))
            return true;
    return false;
}

static void add_token(struct parser *parser, const char *word, uint64_t end)
{
    struct token *last = parser->count ? &parser->tokens[parser->count - 1] : NULL;
    uint64_t start = end - strlen(word);
    const char *both = last && last->end == start && !last->text[1] && !word[1]
                           ? text_format("%s%s", last->text, word)
                           : "";
    if (*both && !strchr(both, ' ') &&
        strstr(" && || == != <= >= :: ", text_format(" %s ", both))) {
        *last = (struct token){both, last->start, end, parser->count - 1};
        return;
    }
    size_t index = parser->count;
    *ARENA_PUSH(parser->tokens, parser->count) = (struct token){word, start, end, index};
}

static void read_tokens(struct parser *parser, const struct source_lines *text, uint32_t first,
                        uint32_t last)
{
    for (uint32_t line = first; line && line <= last && line <= text->count; line++) {
        uint64_t place = PLACE_AT(line, 1);
        uint64_t end = PLACE_AT(line, text->items[line].text.size + 1);
        for (const char *word;
             text->items[line].kind == LINE_CODE && *(word = word_take(text, &place, end));)
            add_token(parser, word, place);
    }
    size_t *open = arena_allocate(parser->count, sizeof *open);
    size_t depth = 0;
    for (size_t i = 0; i < parser->count; i++) {
        if (is_token(parser, i, "( ["))
            open[depth++] = i;
        else if (depth && is_token(parser, i, ") ]"))
            parser->tokens[open[--depth]].partner = i;
    }
}

/* The first of those tokens outside brackets, or the range's end. */
static size_t find(const struct parser *parser, struct range range, const char *choices)
{
    size_t at = range.first;
    while (at < range.end && !is_token(parser, at, choices))
        at = parser->tokens[at].partner + 1;
    return at < range.end ? at : range.end;
}

/* Without the parentheses and the negations around it. */
static struct range core_of(const struct parser *parser, struct range range, bool *is_negated)
{
    for (;;) {
        size_t at = range.first;
        while (at < range.end && is_token(parser, at, "! not"))
            at++;
        if (at >= range.end || !is_token(parser, at, "(") ||
            parser->tokens[at].partner + 1 != range.end)
            return range;
        *is_negated ^= (at - range.first) % 2;
        range = (struct range){at + 1, range.end - 1};
    }
}

static bool is_compound(const struct parser *parser, struct range range)
{
    struct range core = core_of(parser, range, &(bool){false});
    return find(parser, core, "&& || and or") < core.end && find(parser, core, "? , =") == core.end;
}

/* An operand that follows is known by its first token, until all have their indexes. */
static void add_conditions(const struct parser *parser, struct written_decision *decision,
                           struct range range, int if_false, int if_true, int depth)
{
    while (is_compound(parser, range) && depth < DEEPEST_NESTING) {
        bool is_negated = false;
        range = core_of(parser, range, &is_negated);
        int exits[] = {is_negated ? if_true : if_false, is_negated ? if_false : if_true};
        size_t at = find(parser, range, "|| or");
        bool is_or = at < range.end;
        if (!is_or)
            at = find(parser, range, "&& and");
        add_conditions(parser, decision, (struct range){range.first, at},
                       is_or ? (int)at + 1 : exits[0], is_or ? exits[1] : (int)at + 1, depth + 1);
        range.first = at + 1;
        if_false = exits[0];
        if_true = exits[1];
    }
    if (range.first < range.end)
        *ARENA_PUSH(decision->conditions, decision->count) =
            (struct written_condition){parser->tokens[range.first].start,
                                       parser->tokens[range.end - 1].end,
                                       {if_false, if_true}};
}

static void add_decision(struct parser *parser, struct range range, struct range around,
                         enum decision_use use)
{
    struct written_decision decision = {use, LINE_OF(parser->tokens[around.first].start),
                                        LINE_OF(parser->tokens[around.end - 1].end), NULL, 0};
    add_conditions(parser, &decision, range, OUTCOME_FALSE, OUTCOME_TRUE, 0);
    for (size_t i = 0; i < 2 * decision.count; i++) {
        int *next = &decision.conditions[i / 2].next[i % 2];
        size_t index = i / 2 + 1;
        while (*next >= 0 && (size_t)*next < parser->count && index < decision.count &&
               decision.conditions[index].start < parser->tokens[*next].start)
            index++;
        if (*next >= 0 && index == decision.count)
            return; /* an operand is missing, as in a reference of C++ that has no name */
        if (*next >= 0)
            *next = (int)index;
    }
    if (decision.count)
        *ARENA_PUSH(parser->found.items, parser->found.count) = decision;
}

/* `at` is the keyword. Returns the token after its parentheses. */
static size_t read_head(struct parser *parser, size_t at)
{
    struct range inside = {at + 2, parser->tokens[at + 1].partner};
    struct range around = {at, inside.end + 1};
    size_t semicolon = find(parser, inside, ";");
    if (semicolon < inside.end) {
        inside.first = semicolon + 1;
        inside.end = find(parser, inside, ";");
    }
    if (semicolon < around.end - 1 || !is_token(parser, at, "for"))
        add_decision(parser, inside, around,
                     is_token(parser, at, "if") ? DECIDES_IF : DECIDES_LOOP);
    return around.end;
}

static void read_range(struct parser *parser, struct range range, int depth)
{
    for (size_t at = range.first; at < range.end && depth < DEEPEST_NESTING;) {
        if (is_token(parser, at, "if while for") && is_token(parser, at + 1, "(") &&
            parser->tokens[at + 1].partner > at + 1) {
            at = read_head(parser, at);
            continue;
        }
        struct range part = {at, find(parser, (struct range){at, range.end},
                                      "; , = ? : { } return co_return else do if while for")};
        bool chooses = part.end < range.end && is_token(parser, part.end, "?");
        if (part.first < part.end && (chooses || is_compound(parser, part))) {
            add_decision(parser, part,
                         (struct range){at - (at > 0 && !is_token(parser, at - 1, "; { }")),
                                        part.end + chooses},
                         chooses ? DECIDES_CHOICE : DECIDES_VALUE);
        } else {
            for (size_t inner = at; inner < part.end; inner = parser->tokens[inner].partner + 1)
                read_range(parser, (struct range){inner + 1, parser->tokens[inner].partner},
                           depth + 1);
        }
        at = part.end + (part.end == at || !is_token(parser, part.end, "if while for"));
    }
}

struct written_decisions expressions_find_decisions(const struct source_lines *text,
                                                    uint32_t first_line, uint32_t last_line)
{
    struct parser parser = {0};
    if (text->language == LANGUAGE_C)
        read_tokens(&parser, text, first_line, last_line);
    read_range(&parser, (struct range){0, parser.count}, 0);
    return parser.found;
}
