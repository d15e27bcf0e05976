#include "tool/model/unused.h"

#include "base/arena.h"
#include "tool/source/conditionals.h"
#include "tool/source/definitions.h"

#include <ctype.h>

static void mark_compiled(bool *is_compiled, const struct source *source, size_t line_count)
{
    for (enum measure measure = MEASURE_LINES; source && measure <= MEASURE_FUNCTIONS; measure++) {
        struct rows rows = source_rows(source, measure);
        for (size_t i = 0; i < rows.count; i++)
            if (*row_line(rows, i) <= line_count)
                is_compiled[*row_line(rows, i)] = true;
    }
}

static bool has_compiled_line(const struct definition *definition, const bool *is_compiled)
{
    for (uint32_t line = LINE_OF(definition->start); line <= LINE_OF(definition->end); line++)
        if (is_compiled[line])
            return true;
    return false;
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
    struct definitions all = definitions_find(text, in_doubt);
    for (const struct definition *one = all.items; one < all.items + all.count; one++)
        if (!one->may_lack_counters && (text->language == LANGUAGE_C || one->is_rewritten) &&
            !has_compiled_line(one, is_compiled))
            *ARENA_PUSH(unused.functions.items, unused.functions.count) =
                (struct function){.line = LINE_OF(one->start),
                                  .column = COLUMN_OF(one->start),
                                  .end_line = LINE_OF(one->end),
                                  .producer = PRODUCER_LEXER,
                                  .is_unused = true,
                                  .name = one->name};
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
