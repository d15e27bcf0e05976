#include "tool/source/conditionals.h"

#include "base/arena.h"

#include <string.h>

const char *directive_at(const struct source_lines *text, uint32_t line)
{
    if (source_line_kind(text, line) < LINE_DEFINITION || line > text->count)
        return "";
    const char *code = source_line_code(text, line);
    size_t start = strspn(code, " \t");
    if (code[start] != '#')
        return "";
    start += 1 + strspn(code + start + 1, " \t");
    struct bytes own = text->items[line].text;
    return text_copy((const char *)own.data + start, own.size - start);
}

static bool is_guard(const struct source_lines *text, uint32_t line, const char *directive)
{
    if (!text_matches_any(directive, "ifndef* if*!*defined*") || strpbrk(directive, "&|"))
        return false;
    do
        line++;
    while (line <= text->count && source_line_kind(text, line) == LINE_EMPTY);
    const char *name = text_after(directive_at(text, line), "define");
    if (!name)
        return false;
    name += strspn(name, " \t");
    return strstr(directive, text_copy(name, strcspn(name, " \t(/"))) != NULL;
}

struct arm {
    uint32_t first;
    bool is_kept;
};

const bool *conditionals_in_doubt(const struct source_lines *text, const bool *is_compiled)
{
    struct arm *open = arena_allocate(text->count + 1, sizeof *open);
    int *changes = arena_allocate(text->count + 2, sizeof *changes);
    size_t depth = 0;
    bool is_first = true;
    for (uint32_t line = 1; line <= text->count; line++) {
        const char *directive = directive_at(text, line);
        open[depth].is_kept |= is_compiled[line];
        if (depth && (text_starts(directive, "el") || text_starts(directive, "endif"))) {
            struct arm arm = open[depth--];
            open[depth].is_kept |= arm.is_kept;
            changes[arm.first] += !arm.is_kept;
            changes[line] -= !arm.is_kept;
        }
        if (text_starts(directive, "if") || text_starts(directive, "el"))
            open[++depth] = (struct arm){line, is_first && is_guard(text, line, directive)};
        is_first &= source_line_kind(text, line) != LINE_CODE && !depth;
    }
    bool *in_doubt = arena_allocate(text->count + 1, sizeof *in_doubt);
    for (uint32_t line = 1; line <= text->count; line++) {
        changes[line] += changes[line - 1];
        in_doubt[line] = changes[line] != 0;
    }
    return in_doubt;
}
