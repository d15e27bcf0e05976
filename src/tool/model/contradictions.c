#include "tool/model/contradictions.h"

#include "base/arena.h"
#include "tool/source/brackets.h"

#include <string.h>

/* The missed statements that every way to the present place leads through. */
struct walk {
    struct source *source;
    const struct source_lines *text;
    struct passed {
        struct line *line;
        int depth;
        bool is_else; /* only the rest of its chain leads through it */
    } *passed;
    size_t count;
    int depth; /* of braces */
    int parentheses;
    bool is_at_start; /* of a statement that is no arm without braces */
};

static void doubt(struct source *source, struct line *line)
{
    *line = (struct line){.line = line->line, .is_uncertain = true};
    source->doubt_reasons |= 1U << DOUBT_OPTIMISED;
}

static void forget_from(struct walk *walk, int depth)
{
    while (walk->count && walk->passed[walk->count - 1].depth >= depth)
        walk->count--;
}

/* An arm that only gives a value may have the count of another that gives the same. */
static void meet_line(struct walk *walk, struct line *line, const char *word, uint64_t after)
{
    bool is_else = text_equal(word, "else");
    bool is_tested = is_else ? text_equal(word_take(walk->text, &after, UINT64_MAX), "if")
                             : !text_matches_any(word, "{ catch while");
    if (!line->count && !line->is_uncertain && walk->is_at_start && walk->depth && is_tested)
        *ARENA_PUSH(walk->passed, walk->count) = (struct passed){line, walk->depth, is_else};
    if (!line->count || !walk->count)
        return;
    bool is_arm = !walk->is_at_start || walk->passed[walk->count - 1].depth < walk->depth;
    if (is_arm && !strchr(source_line_code(walk->text, line->line), '('))
        doubt(walk->source, line);
    while (walk->count)
        doubt(walk->source, walk->passed[--walk->count].line);
}

static void end_chain(struct walk *walk)
{
    while (walk->count && walk->passed[walk->count - 1].is_else &&
           walk->passed[walk->count - 1].depth >= walk->depth)
        walk->count--;
}

/* A macro that no semicolon follows may write one. */
static bool may_be_label(const struct source_lines *text, const char *word, uint64_t after)
{
    uint64_t place = bracket_after_arguments(text, after);
    bool has_arguments = place != after && !text_matches_any(word, "if switch catch return");
    const char *next = word_take(text, &place, UINT64_MAX);
    if (has_arguments)
        return *next == ':' || *next == '{' || code_has_operand((const unsigned char *)next, 1);
    return text_equal(word, "case") || (*next == ':' && character_at(text, place) != ':');
}

static void read_line(struct walk *walk, uint32_t number)
{
    uint64_t place = PLACE_AT(number, 1);
    struct line *line = source_line_at(walk->source, number);
    for (const char *word; *(word = word_take(walk->text, &place, PLACE_AT(number + 1, 1)));) {
        if (walk->is_at_start && !text_equal(word, "else"))
            end_chain(walk);
        if (walk->is_at_start && may_be_label(walk->text, word, place))
            forget_from(walk, text_matches_any(word, "case default") ? walk->depth - 1 : 0);
        else if (line && *word != '}')
            meet_line(walk, line, word, place);
        if (*word != '}')
            line = NULL;
        if (*word == '}')
            forget_from(walk, walk->depth--);
        walk->depth += *word == '{';
        walk->parentheses += (*word == '(') - (*word == ')');
        walk->is_at_start = strchr(";{}", *word) && !walk->parentheses;
    }
}

/* Functions that lie within others are read along with those. */
void contradictions_doubt(struct source *source, const struct source_lines *text)
{
    uint32_t done = 0;
    for (const struct function *function = source->functions.items;
         function < source->functions.items + source->functions.count; function++) {
        if (function->line <= done || !function->count || function->end_line > text->count)
            continue;
        struct arena_mark mark = arena_mark();
        struct walk walk = {.source = source, .text = text};
        for (done = function->line; done < function->end_line; done++) {
            if (text->items[done].kind == LINE_CODE)
                read_line(&walk, done);
            else if (text->items[done].kind != LINE_EMPTY)
                walk.count = 0;
        }
        arena_release(mark);
    }
}
