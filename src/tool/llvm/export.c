#include "tool/llvm/export.h"
#include "base/arena.h"
#include "tool/llvm/mapping.h"

#include <stdlib.h>
#include <string.h>

/* Takes the number at the start of the text, and the comma after it. "-" is 0. */
static uint64_t take_number(const char **text)
{
    uint64_t number = strtoull(*text, NULL, 10);
    const char *comma = strchr(*text, ',');
    *text = comma ? comma + 1 : "";
    return number;
}

static void add(struct source *source, enum item_kind kind, struct item item)
{
    *ARENA_PUSH(source->kinds[kind].items, source->kinds[kind].count) = item;
}

static void read_branch(struct source *source, const char *fields)
{
    struct items known = source->kinds[ITEM_BRANCH];
    struct item branch = {.line = (uint32_t)take_number(&fields)};
    take_number(&fields);
    take_number(&fields);
    branch.count = take_number(&fields);
    if (known.count && known.items[known.count - 1].line == branch.line)
        branch.index = known.items[known.count - 1].index + 1;
    add(source, ITEM_BRANCH, branch);
}

/* llvm-cov gives the functions' counts in the order of their definitions. */
static void read_entry(struct source *source, const char *line, size_t *counted_functions)
{
    const char *fields;
    struct item item = {0};
    if ((fields = text_after(line, "DA:"))) {
        item.line = (uint32_t)take_number(&fields);
        item.count = take_number(&fields);
        add(source, ITEM_LINE, item);
    } else if ((fields = text_after(line, "BRDA:"))) {
        read_branch(source, fields);
    } else if ((fields = text_after(line, "FN:"))) {
        item.line = (uint32_t)take_number(&fields);
        item.name = name_without_unit(fields);
        item.traits = TRAIT_MAY_BE_IN_MACRO;
        add(source, ITEM_FUNCTION, item);
    } else if ((fields = text_after(line, "FNDA:")) &&
               *counted_functions < source->kinds[ITEM_FUNCTION].count) {
        source->kinds[ITEM_FUNCTION].items[(*counted_functions)++].count = take_number(&fields);
    }
}

struct exported export_read(char *text)
{
    struct exported exported = {0};
    size_t counted_functions = 0;
    for (char *line = text ? strtok(text, "\r\n") : NULL; line; line = strtok(NULL, "\r\n")) {
        if (text_starts(line, "SF:")) {
            ARENA_PUSH(exported.items, exported.count)->path = line + 3;
            counted_functions = 0;
        } else if (exported.count) {
            read_entry(&exported.items[exported.count - 1], line, &counted_functions);
        }
    }
    return exported;
}
