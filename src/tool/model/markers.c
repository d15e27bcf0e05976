#include "tool/model/markers.h"

#include "base/arena.h"
#include "binary/bytes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum exclusion {
    EXCLUDE_ALL,
    EXCLUDE_UNREACHABLE,
    EXCLUDE_BRANCHES,
    EXCLUDE_THROWS,
    EXCLUSION_COUNT
};

/* A marker is a tool's prefix, one of these, and LINE, START or STOP. */
static const char *const stems[EXCLUSION_COUNT] = {"EXCL_", "UNREACHABLE_", "EXCL_BR_",
                                                   "EXCL_EXCEPTION_BR_"};
static const char *const prefixes[] = {"LCOV_", "GCOV_", "GCOVR_"};

struct scan {
    struct source *source;
    unsigned char *excluded; /* for each line, a bit for each exclusion */
    size_t line_count;
    struct block {
        uint32_t line, depth;
        const char *marker;
    } open[EXCLUSION_COUNT];
};

static void exclude(struct scan *scan, enum exclusion exclusion, uint32_t first, uint32_t last)
{
    for (uint32_t line = first; line <= last && line <= scan->line_count; line++)
        scan->excluded[line] |= (unsigned char)(1U << exclusion);
}

static void complain(const struct scan *scan, uint32_t line, const char *marker,
                     const char *problem)
{
    warn("%s:%" PRIu32 ": %s%s", short_path(scan->source->path), line, marker, problem);
}

/* clang starts a function at its brace, which may be on the line after the marker. */
static void exclude_function(struct scan *scan, uint32_t line, const char *prefix)
{
    struct items functions = scan->source->kinds[ITEM_FUNCTION];
    size_t at = items_position(functions, line);
    if (at < functions.count && functions.items[at].line <= line + 1)
        exclude(scan, EXCLUDE_ALL, line, functions.items[at].end_line);
    else
        complain(scan, line, prefix, "EXCL_FUNCTION is not on the first line of a function");
}

/* `figures` is "MISSED/TOTAL". It holds only while they are true. */
static void exclude_missed_branches(struct scan *scan, uint32_t line, const char *figures)
{
    struct items all = scan->source->kinds[ITEM_BRANCH];
    size_t first = items_position(all, line);
    size_t total = items_position(all, line + 1) - first;
    size_t missed = total ? total - items_covered((struct items){all.items + first, total, 0}) : 0;
    char *slash;
    if (strtoul(figures, &slash, 10) != missed ||
        strtoul(slash + strspn(slash, " /"), NULL, 10) != total) {
        complain(scan, line, "EXCL_BR_WITHOUT_HIT",
                 text_format(" does not apply: %zu of %zu branches were missed", missed, total));
        return;
    }
    for (size_t i = first; i < first + total; i++)
        if (!all.items[i].count)
            all.items[i].index = UINT16_MAX;
}

static void read_marker(struct scan *scan, uint32_t line, const char *prefix, const char *rest)
{
    if (text_starts(rest, "EXCL_FUNCTION"))
        exclude_function(scan, line, prefix);
    if (text_starts(rest, "EXCL_BR_WITHOUT_HIT:"))
        exclude_missed_branches(scan, line, strchr(rest, ':') + 1);
    for (enum exclusion exclusion = 0; exclusion < EXCLUSION_COUNT; exclusion++) {
        const char *word = text_after(rest, stems[exclusion]);
        const char *marker = text_format("%s%s", prefix, stems[exclusion]);
        struct block *block = &scan->open[exclusion];
        if (!word)
            continue;
        if (text_starts(word, "LINE"))
            exclude(scan, exclusion, line, line);
        else if (text_starts(word, "START") && !block->depth++)
            *block = (struct block){line, 1, marker};
        else if (text_starts(word, "STOP") && !block->depth)
            complain(scan, line, marker, "STOP has no START before it");
        else if (text_starts(word, "STOP") && !--block->depth)
            exclude(scan, exclusion, block->line, line - 1);
    }
}

static void read_line(struct scan *scan, uint32_t number, struct bytes line)
{
    if (!bytes_hold(line, "COV"))
        return;
    const char *text = bytes_field(line, 0, line.size);
    for (const char *at = text; *at; at++)
        for (size_t i = 0; i < COUNT_OF(prefixes) && (*at == 'L' || *at == 'G'); i++)
            if (text_starts(at, prefixes[i]))
                read_marker(scan, number, prefixes[i], at + strlen(prefixes[i]));
}

static bool is_excluded(const struct scan *scan, enum item_kind kind, const struct item *item)
{
    unsigned applying = 1U << EXCLUDE_ALL | 1U << EXCLUDE_UNREACHABLE;
    if (kind == ITEM_BRANCH || kind == ITEM_CONDITION)
        applying |= 1U << EXCLUDE_BRANCHES;
    if (item->traits & TRAIT_THROWS)
        applying |= 1U << EXCLUDE_THROWS;
    unsigned marks = item->line <= scan->line_count ? scan->excluded[item->line] : 0;
    if (kind == ITEM_LINE && item->count && marks & 1U << EXCLUDE_UNREACHABLE)
        complain(scan, item->line, "this line", " is marked as unreachable, but it ran");
    return marks & applying || (kind == ITEM_BRANCH && item->index == UINT16_MAX);
}

void markers_apply(struct source *source, const struct source_lines *text)
{
    struct scan scan = {.source = source,
                        .excluded = arena_allocate(text->count + 1, 1),
                        .line_count = text->count};
    for (uint32_t line = 1; line <= text->count; line++)
        read_line(&scan, line, text->items[line].text);
    for (enum exclusion exclusion = 0; exclusion < EXCLUSION_COUNT; exclusion++)
        if (scan.open[exclusion].depth)
            complain(&scan, scan.open[exclusion].line, scan.open[exclusion].marker,
                     "START has no STOP after it, so it excludes nothing");
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        struct items *items = &source->kinds[kind];
        for (size_t i = 0; i < items->count; i++)
            if (is_excluded(&scan, kind, &items->items[i]))
                items->items[i].line = 0;
        items_sweep(items);
    }
}
