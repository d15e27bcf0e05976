#include "tool/output/html_source.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/bytes.h"
#include "tool/model/changes.h"
#include "tool/model/demangle.h"
#include "tool/output/deaths.h"
#include "tool/output/markup.h"
#include "tool/source/source_text.h"
#include "tool/system/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    CONTEXT_LINES = 3
};

struct listing {
    struct buffer page;
    const struct site_map *site;
    const struct source *source;
    const char **deaths;
    const struct code_span *
        *ending;     /* for each line: a span that never ran and ends there, from an earlier one */
    struct map sets; /* 1 more than the index of each set of runs */
    struct list set_texts;
};

/* The part of a line that ran may hold code that did not. */
static void add_code(struct listing *listing, uint32_t number, struct bytes text, bool has_run)
{
    struct code_spans spans =
        has_run ? source_spans_at(listing->source, number) : (struct code_spans){0};
    const struct code_span *earlier = has_run ? listing->ending[number] : NULL;
    size_t done = 0;
    for (size_t i = earlier ? 0 : 1; i <= spans.count; i++) {
        const struct code_span *span = i ? &spans.items[i - 1] : earlier;
        size_t start = i && span->column > done + 1 ? span->column - 1 : done;
        size_t end = span->end_line == number && span->end_column - 1 < text.size
                         ? span->end_column - 1
                         : text.size;
        while (start < end && text.data[start] <= ' ')
            start++;
        if (span->count || span->ordinal || start >= end)
            continue;
        markup_add(&listing->page, bytes_slice(text, done, start - done));
        buffer_add_text(&listing->page, "<mark title=\"never ran\">");
        markup_add(&listing->page, bytes_slice(text, start, end - start));
        buffer_add_text(&listing->page, "</mark>");
        done = end;
    }
    markup_add(&listing->page, bytes_slice(text, done, text.size - done));
}

static void add_ways(struct buffer *page, struct rows ways, bool are_conditions)
{
    if (!ways.count)
        return;
    buffer_add_format(page, "<details><summary%s>%s%zu/%zu</summary>",
                      rows_covered(ways) < ways.count ? " class=\"short\"" : "",
                      are_conditions ? "MC/DC " : "", rows_covered(ways), ways.count);
    for (size_t i = 0; i < ways.count; i++) {
        if (are_conditions)
            buffer_add_format(page, "condition %zu: %s<br>", i + 1,
                              *row_count(ways, i) ? "shown" : "not shown");
        else
            buffer_add_format(page, "branch %zu: %" PRIu64 "<br>", i + 1, *row_count(ways, i));
    }
    buffer_add_text(page, "</details>");
}

/* Many lines have the same runs, so the page has each set once, in hexadecimal. */
static void add_runs(struct listing *listing, const struct line *line)
{
    const struct run_sets *runs = listing->site->runs;
    struct bytes set =
        line ? run_sets_of(runs, listing->source, (size_t)(line - listing->source->lines.items))
             : (struct bytes){0};
    size_t count = 0;
    for (size_t i = 0; i < set.size; i++)
        count += (size_t)__builtin_popcount(set.data[i]);
    buffer_add_text(&listing->page, "<td>");
    if (!count)
        return;
    void **place = map_place(&listing->sets, set);
    if (!*place) {
        struct buffer digits = {0};
        for (size_t i = 0; i < 2 * set.size; i++)
            buffer_add_char(&digits, "0123456789abcdef"[set.data[i / 2] >> 4 * (i % 2) & 15]);
        list_add(&listing->set_texts, buffer_text(&digits));
        *place = (void *)(uintptr_t)listing->set_texts.count;
    }
    buffer_add_format(&listing->page, "<details data-set=\"%zu\"><summary>%s</summary></details>",
                      (size_t)(uintptr_t)*place - 1, counted(count, "run"));
}

static bool is_near_diff(const struct source *source, uint32_t number)
{
    for (uint32_t line = number > CONTEXT_LINES ? number - CONTEXT_LINES : 1;
         line <= number + CONTEXT_LINES; line++)
        if (source_is_in_diff(source, line))
            return true;
    return !source->in_diff;
}

/* Each state has a sign beside its colour. */
static void add_row(struct listing *listing, uint32_t number, struct bytes text)
{
    const struct source *source = listing->source;
    struct buffer *page = &listing->page;
    const struct line *line = source_line_at(source, number);
    struct branches branches = source_branches_at(source, number);
    struct conditions conditions = source_conditions_at(source, number);
    bool is_partial = rows_covered(ROWS(branches)) < branches.count ||
                      rows_covered(ROWS(conditions)) < conditions.count;
    const char *state = !line ? "" : !line->count ? "missed" : is_partial ? "partial" : "ran";
    if (line && line->is_uncertain)
        state = "missed uncertain";
    const char *change = source_is_in_diff(source, number) ? " changed"
                         : is_near_diff(source, number)    ? ""
                                                           : " far";
    buffer_add_format(page,
                      "<tr id=\"L%" PRIu32 "\" class=\"%s%s\"><th><a href=\"#L%" PRIu32
                      "\">%" PRIu32 "</a><td>",
                      number, state, change, number, number);
    if (line)
        buffer_add_text(page, line->is_uncertain ? "?" : text_format("%" PRIu64, line->count));
    buffer_add_text(page, "<td>");
    add_ways(page, ROWS(branches), false);
    add_ways(page, ROWS(conditions), true);
    buffer_add_text(page, "<td>");
    add_code(listing, number, text, line && line->count);
    if (listing->deaths[number])
        buffer_add_format(page, " <span class=\"died\">&dagger; died here (%s)</span>",
                          markup_text(listing->deaths[number]));
    if (listing->site->runs->count)
        add_runs(listing, line);
    buffer_add_char(page, '\n');
}

static void add_functions(struct buffer *page, struct functions functions)
{
    if (!functions.count)
        return;
    buffer_add_format(page, "<details><summary>%s</summary><ul class=\"functions\">\n",
                      counted(functions.count, "function"));
    for (const struct function *function = functions.items;
         function < functions.items + functions.count; function++)
        buffer_add_format(page, "<li><a href=\"#L%" PRIu32 "\"><code>%s</code></a> %s\n",
                          function->line, markup_text(demangle(function->name)),
                          function->count ? counted(function->count, "call")
                                          : "<b>never called</b>");
    buffer_add_text(page, "</ul></details>\n");
}

static void add_header(struct listing *listing, struct source *const *source, const char *problem)
{
    const struct site_map *site = listing->site;
    struct buffer *page = &listing->page;
    const char *name = html_name(site, (*source)->path);
    html_add_head(page, site, name, "");
    buffer_add_format(page, "<header><h1><a href=\"../index.html\">Coverage</a> / %s</h1>\n",
                      markup_text(name));
    html_add_totals(page, site, source, 1);
    buffer_add_text(page, "</header>\n");
    if (problem)
        buffer_add_format(page, "<p class=\"caveat\">The source cannot be read: %s.</p>\n",
                          markup_text(problem));
    if (site->caveat_count)
        buffer_add_format(
            page, "<p class=\"caveat\">%sThe report has <a href=\"../index.html\">%s</a>.</p>\n",
            (*source)->changed ? "This file has changed since the build. " : "",
            counted(site->caveat_count, "caveat"));
    html_add_deaths(page, site, *source, "");
    add_functions(page, (*source)->functions);
    buffer_add_text(page,
                    "<nav class=\"tools\"><button id=\"next\">Next missed line "
                    "<kbd>n</kbd></button><button id=\"previous\">Previous <kbd>p</kbd></button>");
    if ((*source)->in_diff)
        buffer_add_text(page, "<label><input type=\"checkbox\" id=\"whole\"> Whole file</label>");
    buffer_add_format(page,
                      "<button id=\"theme\">Light or dark</button><span>&#10007; missed &nbsp; "
                      "&#9680; partly &nbsp; &#10003; ran%s</span></nav>\n",
                      (*source)->in_diff ? " &nbsp; + changed" : "");
}

struct bytes html_source_page(const struct site_map *site, struct source *const *source)
{
    struct listing listing = {.site = site, .source = *source};
    struct lines lines = (*source)->lines;
    struct code_spans spans = (*source)->spans;
    struct bytes file = {0};
    const char *problem = file_map((*source)->path, &file) ? NULL : strerror(errno);
    if (problem)
        warn("the page for %s has no text: %s; " WHERE_SOURCES_ARE, (*source)->path, problem);
    add_header(&listing, source, problem);

    uint32_t last = lines.items[lines.count - 1].line;
    if (last < (*source)->line_count)
        last = (*source)->line_count;
    listing.deaths = deaths_by_line(site->coverage, *source, last);
    listing.ending = (const struct code_span **)arena_allocate((size_t)last + 1, sizeof(void *));
    for (const struct code_span *span = spans.items; span < spans.items + spans.count; span++)
        if (!span->count && !span->ordinal && span->end_line > span->line && span->end_line <= last)
            listing.ending[span->end_line] = span;
    buffer_add_format(&listing.page,
                      "<table "
                      "class=\"source\">\n<thead><tr><th>Line<th>Count<th>Branches<th>Source%s</"
                      "thead>\n<tbody>\n",
                      site->runs->count ? "<th>Run by" : "");
    struct bytes text = source_text_without_mark(file);
    for (uint32_t number = 1; number <= last; number++)
        if (text.size || source_line_at(*source, number))
            add_row(&listing, number, text.size ? source_text_take_line(&text) : text_bytes(""));
    buffer_add_format(&listing.page,
                      "</table>\n<div id=\"sets\" hidden>%s</div>\n</body>\n</html>\n",
                      list_join(listing.set_texts, " "));
    map_free(&listing.sets);
    file_unmap(file);
    return buffer_bytes(&listing.page);
}
