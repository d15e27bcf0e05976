#include "tool/model/unused.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "tool/source/conditionals.h"
#include "tool/source/definitions.h"

#include <ctype.h>

enum {
    MOST_NESTING = 8 /* of classes in functions; each level reads its text again */
};

static void mark_compiled(bool *is_compiled, const struct source *source, size_t line_count)
{
    for (enum measure measure = MEASURE_LINES; source && measure <= MEASURE_FUNCTIONS; measure++) {
        struct rows rows = source_rows(source, measure);
        for (size_t i = 0; i < rows.count; i++)
            if (*row_line(rows, i) <= line_count)
                is_compiled[*row_line(rows, i)] = true;
    }
}

static bool has_compiled_line(uint32_t first, uint32_t last, const bool *is_compiled)
{
    for (uint32_t line = first; line <= last; line++)
        if (is_compiled[line])
            return true;
    return false;
}

static void add_function(struct functions *functions, const struct definition *one)
{
    *ARENA_PUSH(functions->items, functions->count) =
        (struct function){.line = LINE_OF(one->start),
                          .column = COLUMN_OF(one->start),
                          .end_line = LINE_OF(one->end),
                          .producer = PRODUCER_LEXER,
                          .is_unused = true,
                          .name = one->name};
}

/* What is known of each line of a source. */
struct search {
    const struct source *source;
    const struct source_lines *text;
    const bool *is_compiled, *in_doubt;
    struct functions *found;
};

/* A lambda shares its first and last lines with the function around it. */
static void add_lambda(const struct search *search, uint32_t line, uint32_t *last)
{
    struct definition lambda;
    if (!definitions_find_lambda(search->text, line, &lambda) ||
        LINE_OF(lambda.end) <= LINE_OF(lambda.body) + 1 ||
        rows_lie_between(ROWS(search->source->functions), line, LINE_OF(lambda.body)) ||
        has_compiled_line(line + 1, LINE_OF(lambda.end) - 1, search->is_compiled))
        return;
    *last = LINE_OF(lambda.end);
    lambda.start = PLACE_AT(LINE_OF(lambda.body) + 1, 1);
    lambda.end = PLACE_AT(*last - 1, 1);
    add_function(search->found, &lambda);
}

static void add_unused(const struct search *search, struct definitions all, size_t nesting);

/* What stands in a macro's argument may have run under the macro's line, and after `constexpr` it
 * may be discarded or run by the compiler. */
static void add_local_functions(const struct search *search, const struct definition *around,
                                size_t nesting)
{
    const struct source_lines *text = search->text;
    int depth = 0;
    uint32_t done = LINE_OF(around->body);
    for (uint32_t line = done + 1; line < LINE_OF(around->end); line++) {
        struct bytes code = {text->items[line].code, text->items[line].text.size};
        if (bytes_hold(code, "constexpr"))
            return;
        if (line > done && !depth && !search->in_doubt[line]) {
            add_unused(search, definitions_find_methods(text, search->in_doubt, line, &done),
                       nesting + 1);
            if (line > done)
                add_lambda(search, line, &done);
        }
        for (size_t at = 0; at < code.size; at++)
            depth += (code.data[at] == '(') - (code.data[at] == ')');
    }
}

static void add_unused(const struct search *search, struct definitions all, size_t nesting)
{
    bool is_c_family = search->text->language == LANGUAGE_C;
    for (const struct definition *one = all.items; one < all.items + all.count; one++) {
        if (one->may_lack_counters || (!is_c_family && !one->is_rewritten))
            continue;
        if (!has_compiled_line(LINE_OF(one->start), LINE_OF(one->end), search->is_compiled))
            add_function(search->found, one);
        else if (is_c_family && !text_ends(search->source->path, ".c") && nesting < MOST_NESTING)
            add_local_functions(search, one, nesting);
    }
}

struct unused unused_find(struct includes *includes, const struct source *source,
                          const struct source *twin, const struct source_lines *text)
{
    struct unused unused = {0};
    if (text->language == LANGUAGE_OTHER || !source->is_compiled || source->changed ||
        text->system_header || !includes_is_own(includes, source->path))
        return unused;
    bool *is_compiled = arena_allocate(text->count + 1, sizeof *is_compiled);
    mark_compiled(is_compiled, source, text->count);
    mark_compiled(is_compiled, twin, text->count);
    const bool *in_doubt = conditionals_in_doubt(text, is_compiled);
    for (uint32_t line = 1; line <= text->count; line++) {
        const char *directive = directive_at(text, line);
        if (text_starts(directive, "line") || isdigit((unsigned char)*directive))
            return unused; /* its counts may be under another name */
        const char *header = text_starts(directive, "include") && !in_doubt[line]
                                 ? includes_find(includes, source->path, directive)
                                 : NULL;
        if (header && includes_is_own(includes, header))
            list_add(&unused.headers, header);
    }
    struct search search = {source, text, is_compiled, in_doubt, &unused.functions};
    add_unused(&search, definitions_find(text, in_doubt), 0);
    return unused;
}

void unused_doubt(struct source *source, struct functions functions, enum doubt_reason reason)
{
    struct lines lines = source->lines;
    for (const struct function *function = functions.items;
         function < functions.items + functions.count; function++) {
        for (size_t i = rows_position(ROWS(lines), function->line);
             i < lines.count && lines.items[i].line <= function->end_line; i++)
            lines.items[i].is_uncertain = true;
        source->doubt_reasons |= 1U << reason;
    }
}
