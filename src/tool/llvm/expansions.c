#include "tool/llvm/expansions.h"

#include "base/arena.h"

static struct region *first_code(const struct mapped_file *file)
{
    for (struct region *region = file->regions; region < file->regions + file->count; region++)
        if (region->kind <= REGION_EXPANSION)
            return region;
    return NULL;
}

/* In `if (c) OUTER(x);`, where OUTER starts with another macro, clang gives only the inner macro
 * the counter of the body. The outer one has that of the code around the `if`, and would seem to
 * have run. */
static void mend_wrapper(const struct mapped_file *file)
{
    struct region *first = first_code(file);
    for (const struct region *inner = first;
         first && inner < file->regions + file->count && inner->start == first->start; inner++) {
        if (inner->kind != REGION_EXPANSION || inner->start == inner->end)
            continue;
        for (struct region *outer = first; outer < inner; outer++)
            if (outer->kind == REGION_CODE)
                outer->terms[0] = inner->terms[0];
        return;
    }
}

/* An expansion runs as often as the first thing in it. One with nothing in it becomes empty. */
static void give_terms(const struct mapped_file *files, const struct mapped_file *file)
{
    for (struct region *region = file->regions; region < file->regions + file->count; region++) {
        if (region->kind != REGION_EXPANSION)
            continue;
        const struct mapped_file *macro = &files[region->expanded];
        give_terms(files, macro);
        mend_wrapper(macro);
        const struct region *first = first_code(macro);
        if (!first || (first->kind == REGION_EXPANSION && first->start == first->end))
            region->end = region->start;
        else
            region->terms[0] = first->terms[0];
    }
}

static void replace_term(const struct mapped_file *files, struct region *region, uint32_t wrong,
                         uint32_t right)
{
    if (region->kind <= REGION_EXPANSION && region->terms[0] == wrong)
        region->terms[0] = right;
    const struct mapped_file *file = &files[region->expanded];
    for (size_t i = 0; region->kind == REGION_EXPANSION && i < file->count; i++)
        replace_term(files, &file->regions[i], wrong, right);
}

/* Where a loop's body has no braces and ends in a macro, clang may give the macro a second region,
 * with the counter of the code around the loop. */
static void mend_last_macros(const struct mapped_file *files, const struct mapped_file *main)
{
    const struct region **open =
        (const struct region **)arena_allocate(main->count, sizeof(void *));
    size_t depth = 0;
    for (struct region *region = main->regions; region < main->regions + main->count; region++) {
        while (depth && open[depth - 1]->end <= region->start)
            depth--;
        if (region->kind == REGION_CODE)
            open[depth++] = region;
        else if (region->kind == REGION_EXPANSION && depth > 1 &&
                 region->end == open[depth - 1]->end && region->start > open[depth - 1]->start &&
                 open[depth - 1]->end < open[depth - 2]->end)
            replace_term(files, region, open[depth - 2]->terms[0], open[depth - 1]->terms[0]);
    }
}

void expansions_give_terms(const struct mapped_file *files, size_t count, size_t main)
{
    for (size_t i = 0; i < count; i++)
        if (!files[i].user)
            give_terms(files, &files[i]);
    mend_last_macros(files, &files[main]);
}
