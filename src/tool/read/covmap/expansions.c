#include "tool/read/covmap/expansions.h"

static struct region *first_code(const struct mapped_file *file)
{
    for (struct region *region = file->regions; region < file->regions + file->count; region++)
        if (region->kind <= REGION_EXPANSION)
            return region;
    return NULL;
}

/* Whether the region reaches the end of the macro, or that of the name of another within it. */
static bool ends_with_a_macro(const struct mapped_file *file, const struct region *region)
{
    bool is_outlasted = false;
    for (const struct region *other = file->regions; other < file->regions + file->count; other++) {
        if (other->kind == REGION_EXPANSION && other->end == region->end)
            return true;
        is_outlasted |= other->kind <= REGION_EXPANSION && other->end > region->end;
    }
    return !is_outlasted;
}

/* Where a statement ends in a macro, as a body without braces may, clang can give the whole macro a
 * further region, with the counter of the code around the statement. It would seem to have run.
 * What starts at one place runs equally often, so the statement's region lends its counter to the
 * wider ones. Of two that are equally wide, clang lists the inner one first, but an expansion last.
 */
static void mend_macro(const struct mapped_file *file)
{
    struct region *first = first_code(file);
    struct region *end = first;
    const struct region *statement = NULL;
    for (; end && end < file->regions + file->count && end->start == first->start; end++) {
        bool is_inner = !statement || end->end < statement->end ||
                        (end->end == statement->end && end->kind == REGION_EXPANSION);
        if (end->kind <= REGION_EXPANSION && end->start < end->end && is_inner &&
            ends_with_a_macro(file, end))
            statement = end;
    }
    for (struct region *region = first; statement && region < end; region++)
        if (region->kind == REGION_CODE && region->end >= statement->end)
            region->terms[0] = statement->terms[0];
}

/* After a jump, clang starts the next region at the brace of a macro's `({`, and gives the
 * parenthesis the counter from before the jump. */
static void mend_statement_expression(const struct mapped_file *macro)
{
    struct region *first = macro->regions;
    if (macro->count > 1 && first[0].kind == REGION_CODE && first[1].kind == REGION_CODE &&
        first[1].start == first->start + 1 && first[1].end == first->end)
        first->terms[0] = first[1].terms[0];
}

/* That of the innermost region at the start. A wider one may be there for what follows the first
 * statement, which need not be under the same condition. A macro that holds a label may start in
 * code that cannot run. */
static uint32_t first_term(const struct mapped_file *macro)
{
    const struct region *first = NULL;
    for (const struct region *region = macro->regions; region < macro->regions + macro->count;
         region++) {
        if (region->kind > REGION_EXPANSION || region->terms[0] == TERM_ZERO)
            continue;
        if (first && region->start != first->start)
            break;
        if (!first || (region->end < first->end && region->end > region->start))
            first = region;
    }
    return first ? first->terms[0] : TERM_ZERO;
}

/* An expansion runs as often as the first thing in it. One with nothing in it becomes empty. */
static void give_terms(const struct mapped_file *files, const struct mapped_file *file)
{
    for (struct region *region = file->regions; region < file->regions + file->count; region++) {
        if (region->kind != REGION_EXPANSION)
            continue;
        const struct mapped_file *macro = &files[region->expanded];
        give_terms(files, macro);
        mend_statement_expression(macro);
        mend_macro(macro);
        const struct region *first = first_code(macro);
        if (!first || (first->kind == REGION_EXPANSION && first->start == first->end))
            region->end = region->start;
        else
            region->terms[0] = first_term(macro);
    }
}

void expansions_give_terms(const struct mapped_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!files[i].user)
            give_terms(files, &files[i]);
}
