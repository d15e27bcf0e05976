#include "tool/death/correct/hidden_handlers.h"

#include "tool/source/brackets.h"

/* The place after the arguments of the macro whose name is at `start`; 0 if it has regions. */
static uint64_t end_of_hidden_macro(const struct mapped_file *main, const struct source_lines *text,
                                    uint64_t start)
{
    uint64_t name_end = start;
    if (text_equal(word_take(text, &name_end, UINT64_MAX), "catch"))
        return 0;
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++)
        if (region->kind == REGION_EXPANSION && region->start == start)
            return 0;
    uint64_t end = bracket_after_arguments(text, name_end);
    return end > name_end ? end : 0;
}

/* The statements that follow the call's own. Older clangs give it the place of the macro. */
static void doubt_rest(const struct located_call *call, const struct source_lines *text,
                       uint64_t end, int64_t count)
{
    uint64_t place = call->place;
    uint32_t first = 0;
    uint32_t last = 0;
    for (const char *word; *(word = word_take(text, &place, end));) {
        if (*word == ';' && first)
            last = LINE_OF(place);
        else if (*word == ';')
            first = LINE_OF(place) + 1;
    }
    if (first && last >= first)
        source_add_doubt(call->source,
                         (struct doubt){(uint64_t)count, first, last, DOUBT_NO_COUNTERS});
}

/* The last calls come first, since a handler that throws again does so at the macro's name. */
void hidden_handlers_settle(struct located_call *handlers, const struct located_call *end,
                            const struct mapped_file *main, const struct source_lines *text)
{
    uint64_t macro_end = end_of_hidden_macro(main, text, handlers->place);
    struct located_call *call = handlers;
    while (call < end && call->place < macro_end)
        call++;
    while (call > handlers && handlers->handled > 0) {
        call--;
        int64_t taken = call->count < handlers->handled ? call->count : handlers->handled;
        if (taken <= 0 || call->home != handlers->home)
            continue;
        call->count -= taken;
        handlers->handled -= taken;
        doubt_rest(call, text, macro_end, taken);
    }
    handlers->handled = 0;
}
