#include "tool/output/html_forks.h"

#include "base/arena.h"
#include "tool/model/summary.h"
#include "tool/output/conditions.h"
#include "tool/output/markup.h"

#include <inttypes.h>

struct listed_forks html_forks_start(const struct source *source)
{
    struct named_conditions named = conditions_list(source);
    bool *is_named = arena_allocate(source->conditions.count, sizeof *is_named);
    for (size_t i = 0; i < named.count; i++)
        if (named.items[i].condition)
            is_named[named.items[i].condition - source->conditions.items] = true;
    return (struct listed_forks){source, named, 0, conditions_named_branches(source, named),
                                 is_named};
}

struct line_forks {
    struct buffer text;
    struct tally branches;
    bool is_short;
};

static void add_count(struct line_forks *line, const char *label, uint64_t count)
{
    buffer_add_format(&line->text, count ? "%s %" PRIu64 : "<b class=\"short\">%s %" PRIu64 "</b>",
                      label, count);
    line->branches.total++;
    line->branches.covered += count != 0;
    line->is_short |= !count;
}

static void add_verdict(struct line_forks *line, const struct condition *condition)
{
    buffer_add_text(&line->text, condition->count ? "shown to decide"
                                                  : "<b class=\"short\">not shown to decide</b>");
    line->is_short |= !condition->count;
}

static void add_named(struct line_forks *line, const struct named_condition *named)
{
    buffer_add_format(&line->text, "<p><code>%s</code>: ", markup_text(named->term->text));
    if (named->ways[1])
        add_count(line, "true", named->ways[1]->count);
    buffer_add_text(&line->text, named->ways[0] && named->ways[1] ? ", " : "");
    if (named->ways[0])
        add_count(line, "false", named->ways[0]->count);
    if (named->condition) {
        buffer_add_text(&line->text, ", ");
        add_verdict(line, named->condition);
    }
    if (named->needs)
        buffer_add_format(&line->text, " <em>It needs a test in which %s.</em>",
                          markup_text(named->needs));
    buffer_add_text(&line->text, "</p>");
}

static void add_unnamed(struct line_forks *line, const struct listed_forks *forks, uint32_t number)
{
    const struct source *source = forks->source;
    struct branches branches = source_branches_at(source, number);
    struct conditions conditions = source_conditions_at(source, number);
    for (size_t i = 0; i < branches.count; i++) {
        if (forks->is_named_branch[&branches.items[i] - source->branches.items])
            continue;
        buffer_add_format(&line->text, "<p>Branch %zu%s: ", i + 1,
                          branches.items[i].is_throw ? ", of a call that may throw" : "");
        add_count(line, "taken", branches.items[i].count);
        buffer_add_text(&line->text, "</p>");
    }
    for (size_t i = 0; i < conditions.count; i++) {
        if (forks->is_named_condition[&conditions.items[i] - source->conditions.items])
            continue;
        buffer_add_text(&line->text, "<p>A condition without a name: ");
        add_verdict(line, &conditions.items[i]);
        buffer_add_text(&line->text, "</p>");
    }
}

bool html_add_forks(struct buffer *page, struct listed_forks *forks, uint32_t line)
{
    struct line_forks own = {0};
    for (; forks->next < forks->named.count && forks->named.items[forks->next].line <= line;
         forks->next++)
        add_named(&own, &forks->named.items[forks->next]);
    add_unnamed(&own, forks, line);
    if (own.text.size)
        buffer_add_format(page, "<details><summary%s>%s</summary>%s</details>",
                          own.is_short ? " class=\"short\"" : "",
                          own.branches.total ? text_format("%" PRIu64 "/%" PRIu64,
                                                           own.branches.covered, own.branches.total)
                                             : "MC/DC",
                          buffer_text(&own.text));
    return own.is_short;
}
