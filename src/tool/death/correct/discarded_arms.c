#include "tool/death/correct/discarded_arms.h"

#include "base/arena.h"
#include "tool/source/brackets.h"
#include "tool/source/statements.h"

/* The place after the condition of an `if constexpr` that starts at `condition`; or 0. */
static uint64_t end_of_head(const struct source_lines *text, uint64_t condition)
{
    uint64_t place = PLACE_AT(LINE_OF(condition), 1);
    uint64_t head = 0;
    for (const char *word; *(word = word_take(text, &place, condition));)
        if (text_equal(word, "constexpr"))
            head = place;
    uint64_t closing = head ? bracket_closing_call(text, head) : 0;
    return closing > condition ? closing + 1 : 0;
}

/* clang puts an empty statement at the first word of a first arm that it discards. */
static void add_if_discarded(struct mapped_file *found, const struct mapped_file *file,
                             const struct source_lines *text, uint64_t start, uint64_t end)
{
    uint64_t first_word = start;
    size_t length = text_bytes(word_take(text, &first_word, end)).size;
    for (const struct region *region = file->regions; region < file->regions + file->count;
         region++)
        if (region->kind <= REGION_EXPANSION && region->start >= start && region->start < end &&
            (region->end > first_word || region->counts[0]))
            return;
    *ARENA_PUSH(found->regions, found->count) =
        (struct region){.kind = REGION_SKIPPED, .start = first_word - length, .end = end};
}

void discarded_arms_add(struct mapped_file *found, const struct mapped_file *file,
                        const struct source_lines *text)
{
    for (const struct region *branch = file->regions; branch < file->regions + file->count;
         branch++) {
        bool is_constant = region_is_branch(branch) &&
                           (branch->terms[0] == TERM_ZERO || branch->terms[1] == TERM_ZERO);
        uint64_t start = is_constant ? end_of_head(text, branch->start) : 0;
        uint64_t end = statement_end(text, start);
        if (!end)
            continue;
        add_if_discarded(found, file, text, start, end);
        start = end;
        end = text_equal(word_take(text, &start, UINT64_MAX), "else") ? statement_end(text, start)
                                                                      : 0;
        if (end)
            add_if_discarded(found, file, text, start, end);
    }
}
