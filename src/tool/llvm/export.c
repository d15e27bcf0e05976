#include "tool/llvm/export.h"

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

/* clang puts the unit's name before a static function's. Objective-C has colons of its own. */
static const char *plain_name(const char *name)
{
    const char *plain = name;
    for (; *name && *name != '['; name++)
        if (*name == ':')
            plain = name + 1;
    return plain;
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
    source_add(source, ITEM_BRANCH, branch);
}

/* llvm-cov gives the functions' counts in the order of their definitions. */
static void read_entry(struct source *source, const char *line, size_t *counted_functions)
{
    const char *fields;
    struct item item = {0};
    if ((fields = text_after(line, "DA:"))) {
        item.line = (uint32_t)take_number(&fields);
        item.count = take_number(&fields);
        source_add(source, ITEM_LINE, item);
    } else if ((fields = text_after(line, "BRDA:"))) {
        read_branch(source, fields);
    } else if ((fields = text_after(line, "FN:"))) {
        item.line = (uint32_t)take_number(&fields);
        item.name = plain_name(fields);
        source_add(source, ITEM_FUNCTION, item);
    } else if ((fields = text_after(line, "FNDA:")) &&
               *counted_functions < source->kinds[ITEM_FUNCTION].count) {
        source->kinds[ITEM_FUNCTION].items[(*counted_functions)++].count = take_number(&fields);
    }
}

struct list export_read(struct coverage *coverage, char *text, const char *binary)
{
    struct list paths = {0};
    struct source *source = NULL;
    size_t counted_functions = 0;
    for (char *line = text ? strtok(text, "\r\n") : NULL; line; line = strtok(NULL, "\r\n")) {
        if (text_starts(line, "SF:")) {
            source = coverage_add_source(coverage, line + 3, binary);
            counted_functions = 0;
            if (source)
                list_add(&paths, line + 3);
        } else if (source) {
            read_entry(source, line, &counted_functions);
        }
    }
    return paths;
}
