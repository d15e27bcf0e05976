#include "tool/death/correct/constructors.h"

#include "base/arena.h"
#include "base/heap.h"
#include "tool/source/brackets.h"

#include <string.h>

void constructors_meet(struct constructors *constructors, struct constructor function)
{
    if (text_matches_any(function.name, "_Z*C1E* _Z*C2E* _Z*C1I* _Z*C2I*"))
        *HEAP_PUSH(constructors->items, constructors->count) = function;
}

/* The last word before the bases of the innermost class around the place; or NULL. */
static const char *class_around(const struct source_lines *text, uint64_t end)
{
    struct list open = {0};
    const char *name = NULL;
    bool is_in_head = false;
    uint64_t place = PLACE_AT(1, 1);
    for (const char *word; *(word = word_take(text, &place, end));) {
        if (*word == '{')
            list_add(&open, name ? name : open.count ? open.items[open.count - 1] : "");
        else if (*word == '}' && open.count)
            open.count--;
        if (strchr("{};", *word))
            name = NULL;
        if (is_in_head && !strchr("{};:<", *word) && !text_equal(word, "final"))
            name = word;
        else
            is_in_head = false;
        is_in_head |= text_matches_any(word, "class struct");
    }
    return open.count && *open.items[open.count - 1] ? open.items[open.count - 1] : NULL;
}

void constructors_doubt(const struct constructors *constructors, const struct located_call *call,
                        const struct source_lines *text)
{
    struct arena_mark mark = arena_mark();
    const char *name = constructors->count ? class_around(text, call->place) : NULL;
    const char *mangled = name ? text_format("%zu%s", strlen(name), name) : NULL;
    for (size_t i = 0; mangled && i < constructors->count; i++) {
        const struct constructor *one = &constructors->items[i];
        if (strstr(one->name, mangled))
            source_add_doubt(one->source, (struct doubt){(uint64_t)call->count, one->first_line + 1,
                                                         one->last_line, DOUBT_NO_COUNTERS});
    }
    arena_release(mark);
}
