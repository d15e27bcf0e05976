#include "tool/model/uncounted.h"

#include "binary/bytes.h"
#include "tool/source/brackets.h"
#include "tool/source/definitions.h"

#include <string.h>

/* The brace that ends the body of an async closure which starts on the line; or 0. */
static uint64_t end_of_async_closure(const struct source_lines *text, uint32_t line)
{
    const struct source_line *own = &text->items[line];
    uint64_t place = PLACE_AT(line, 1);
    bool follows_async = false;
    if (!bytes_hold((struct bytes){own->code, own->text.size}, "async"))
        return 0;
    for (const char *word; *(word = word_take(text, &place, PLACE_AT(line + 1, 1)));) {
        if (follows_async && *word == '|')
            return bracket_closing_brace(text, place);
        follows_async = text_equal(word, "async") || (follows_async && text_equal(word, "move"));
    }
    return 0;
}

/* Its body is missed for certain if the closure was never made. */
static void add_async_closure(struct source *added, const struct source *source,
                              const struct source_lines *text, const struct line *head)
{
    uint32_t last = LINE_OF(end_of_async_closure(text, head->line));
    if (!last || (head + 1 < source->lines.items + source->lines.count && head[1].line < last))
        return;
    for (uint32_t line = head->line + 1; line < last; line++)
        if (code_has_operand(text->items[line].code, text->items[line].text.size))
            source_add_line(added, (struct line){.line = line, .is_uncertain = head->count != 0});
}

/* A closure in the body of a macro has counters, but the code before it on its line has none. */
static bool follows_code_of_macro(const struct source_lines *text, const struct function *function)
{
    const struct source_line *line = &text->items[function->line];
    return function->column - 1 <= line->text.size &&
           bytes_hold((struct bytes){line->code, function->column - 1}, "$") &&
           bytes_hold((struct bytes){line->code, line->text.size}, "|");
}

/* A lambda that has no instance lies in clang's region of the function around it. */
static void doubt_lambdas(struct source *source, const struct source_lines *text)
{
    struct lines lines = source->lines;
    struct functions functions = source->functions;
    for (size_t i = 0; i < lines.count && lines.items[i].line <= text->count; i++) {
        struct definition lambda;
        if (!lines.items[i].count || !definitions_find_lambda(text, lines.items[i].line, &lambda))
            continue;
        uint64_t body = lambda.body;
        size_t next = rows_position(ROWS(functions), LINE_OF(body));
        uint32_t last = LINE_OF(lambda.end);
        bool has_instance = false;
        for (; next < functions.count && functions.items[next].line == LINE_OF(body); next++)
            has_instance |= functions.items[next].end_line <= last;
        for (size_t at = i + 1; !has_instance && at < lines.count && lines.items[at].line < last;
             at++) {
            if (lines.items[at].line > LINE_OF(body) && lines.items[at].count) {
                lines.items[at] = (struct line){.line = lines.items[at].line, .is_uncertain = true};
                source->doubt_reasons |= 1U << DOUBT_NO_COUNTERS;
            }
        }
    }
}

/* rustc may give the value of a `match` the counter of a test that only some arms need. If an arm
 * ran, it did at least once. */
static void mend_match(const struct source *source, const struct source_lines *text,
                       struct line *head)
{
    const struct line *end = source->lines.items + source->lines.count;
    const char *code = head->count || head->is_uncertain ? "" : source_line_code(text, head->line);
    const char *brace = strrchr(code, '{');
    if (!text_matches(code, "*match *{*") || brace[1 + strspn(brace + 1, " \t")] ||
        strchr(code, '|') || strstr(code, "=>"))
        return;
    uint32_t last = LINE_OF(bracket_closing_brace(text, PLACE_AT(head->line, brace - code + 1)));
    for (const struct line *line = head + 1; line < end && line->line < last && !head->count;
         line++)
        head->count = line->count != 0;
}

void uncounted_add(struct source *source, const struct source_lines *text)
{
    struct source added = {0};
    if (text->language == LANGUAGE_C && !text_ends(source->path, ".c") && source->functions.count &&
        source->functions.items->producer == PRODUCER_CLANG)
        doubt_lambdas(source, text);
    if (text->language != LANGUAGE_RUST)
        return;
    for (size_t i = 0; i < source->lines.count && source->lines.items[i].line <= text->count; i++) {
        mend_match(source, text, &source->lines.items[i]);
        add_async_closure(&added, source, text, &source->lines.items[i]);
    }
    for (size_t i = 0; i < added.lines.count; i++) {
        source_add_line(source, added.lines.items[i]);
        source->doubt_reasons |= (unsigned)added.lines.items[i].is_uncertain << DOUBT_NO_COUNTERS;
    }
    source_empty(&added);
    source_settle(source);
    for (size_t i = 0; i < source->functions.count; i++) {
        const struct function *function = &source->functions.items[i];
        struct line *line = source_line_at(source, function->line);
        if (line && !line->count && line->line <= text->count &&
            follows_code_of_macro(text, function)) {
            line->is_uncertain = true;
            source->doubt_reasons |= 1U << DOUBT_NO_COUNTERS;
        }
    }
}
