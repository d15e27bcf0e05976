#include "tool/collect/llvm/coroutines.h"

#include "base/heap.h"
#include "binary/bytes.h"
#include "tool/source/brackets.h"

#include <stdlib.h>
#include <string.h>

/* The line of the first wait, or the last line of a coroutine that has none; else 0. One in a
 * lambda is taken for its host's too, which errs on the safe side. */
static uint32_t first_wait(const struct source_lines *text, const struct region *body)
{
    uint32_t found = 0;
    for (uint32_t line = LINE_OF(body->start); line <= LINE_OF(body->end) && line <= text->count;
         line++) {
        struct bytes code = {text->items[line].code, text->items[line].text.size};
        if (!bytes_hold(code, "co_"))
            continue;
        if (bytes_hold(code, "co_await") || bytes_hold(code, "co_yield"))
            return line;
        if (bytes_hold(code, "co_return"))
            found = LINE_OF(body->end);
    }
    return found;
}

void coroutines_meet(struct coroutines *coroutines, const char *name, struct source *source,
                     const struct mapped_file *main, const struct source_lines *text)
{
    const struct region *body = main->regions;
    if (!main->count || body->counts[0] <= 0 || text->language == LANGUAGE_RUST ||
        !(text_starts(name, "_Z") || *name == '?'))
        return;
    if (strstr(name, "final_suspend"))
        coroutines->ends += (uint64_t)body->counts[0];
    if (strstr(name, "initial_suspend")) {
        coroutines->has_eager |=
            strstr(source_line_code(text, LINE_OF(body->start)), "suspend_never") != NULL;
        coroutines->has_lazy |=
            !strstr(source_line_code(text, LINE_OF(body->start)), "suspend_never");
    }
    uint32_t line = first_wait(text, body);
    if (line)
        *HEAP_PUSH(coroutines->items, coroutines->count) = (struct coroutine){
            source,
            {(uint64_t)body->counts[0], line + 1, LINE_OF(body->end), DOUBT_NO_COUNTERS},
            LINE_OF(body->start)};
}

void coroutines_commit(struct coroutines *coroutines)
{
    uint64_t starts = 0;
    for (size_t i = 0; i < coroutines->count; i++)
        starts += coroutines->items[i].after_first_wait.count;
    for (size_t i = 0; i < coroutines->count && starts > coroutines->ends; i++) {
        struct doubt doubt = coroutines->items[i].after_first_wait;
        if (doubt.count > starts - coroutines->ends)
            doubt.count = starts - coroutines->ends;
        if (coroutines->has_lazy || !coroutines->has_eager)
            doubt.line = coroutines->items[i].first_line + 1;
        if (coroutines->items[i].source)
            source_add_doubt(coroutines->items[i].source, doubt);
    }
    free(coroutines->items);
    *coroutines = (struct coroutines){0};
}
