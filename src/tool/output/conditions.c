#include "tool/output/conditions.h"

#include "base/arena.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

const bool *conditions_named_branches(const struct source *source, struct named_conditions all)
{
    bool *is_named = arena_allocate(source->branches.count, sizeof *is_named);
    for (size_t i = 0; i < 2 * all.count; i++)
        if (all.items[i / 2].ways[i % 2])
            is_named[all.items[i / 2].ways[i % 2] - source->branches.items] = true;
    return is_named;
}

static const char *count_cell(const struct branch *way)
{
    if (!way)
        return text_format("%10s", "-");
    return terminal_paint(way->count ? COLOUR_GREEN : COLOUR_RED,
                          text_format("%10" PRIu64, way->count));
}

static void print_named(FILE *out, const char *path, const struct named_condition *named)
{
    const char *decides = "";
    if (named->condition)
        decides = named->condition->count ? "yes" : "no";
    fprintf(out, "%s %s  %-7s  %s:%" PRIu32 "  %s\n", count_cell(named->ways[1]),
            count_cell(named->ways[0]), decides, path, named->line,
            terminal_cell(named->term->text, 0));
    if (named->needs)
        fprintf(out, "%34s%s\n", "",
                terminal_paint(
                    COLOUR_YELLOW,
                    terminal_cell(text_format("needs a test in which %s", named->needs), 0)));
}

static void print_unnamed(FILE *out, const char *path, const struct source *source,
                          const bool *is_named, uint32_t line)
{
    struct branches branches = source_branches_at(source, line);
    struct list counts = {0};
    for (const struct branch *branch = branches.items; branch < branches.items + branches.count;
         branch++)
        if (!is_named[branch - source->branches.items] && !branch->is_throw)
            list_add(&counts, text_format("%" PRIu64, branch->count));
    if (counts.count)
        fprintf(out, "%32s%s:%" PRIu32 "  (branches without names: %s)\n", "", path, line,
                list_join(counts, ", "));
}

void conditions_print(FILE *out, const struct coverage *coverage)
{
    fprintf(out, "\n%s\n",
            terminal_paint(COLOUR_BOLD, "      True      False  Decides  Condition"));
    for (size_t i = 0; i < coverage->count; i++) {
        struct arena_mark mark = arena_mark();
        const struct source *source = coverage->sources[i];
        const char *path = terminal_cell(short_path(coverage_path(coverage, source->path)), 0);
        struct named_conditions all = conditions_list(source);
        const bool *is_named = conditions_named_branches(source, all);
        size_t next = 0;
        for (size_t at = 0; at <= source->lines.count; at++) {
            uint32_t line =
                at < source->lines.count ? source->lines.items[at].line : SOURCE_LAST_LINE + 1;
            for (; next < all.count && all.items[next].line <= line; next++)
                print_named(out, path, &all.items[next]);
            print_unnamed(out, path, source, is_named, line);
        }
        arena_release(mark);
    }
}
