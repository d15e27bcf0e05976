#include "tool/output/html_source.h"

#include "base/arena.h"
#include "base/file.h"
#include "tool/model/changes.h"
#include "tool/model/demangle.h"
#include "tool/model/functions.h"
#include "tool/output/deaths.h"
#include "tool/output/html_code.h"
#include "tool/output/html_forks.h"
#include "tool/output/markup.h"
#include "tool/source/source_text.h"
#include "tool/system/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    CONTEXT_LINES = 3,
    PART_LINES = 250,
    FIRST_SHOWN_LINES = 2000 /* of a long source, which a browser lays out at once */
};

struct listing {
    struct buffer page;
    const struct site_map *site;
    const struct source *source;
    struct source_lines text;
    struct listed_forks forks;
    const char **deaths;
    const struct code_span *
        *ending;     /* for each line: a span that never ran and ends there, from an earlier one */
    struct map sets; /* 1 more than the index of each set of runs */
    struct list set_texts;
};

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

static const char *state_of(const struct line *line, bool is_partial)
{
    if (!line)
        return "";
    if (!line->count)
        return line->is_uncertain ? "missed uncertain" : "missed";
    return is_partial ? "partial" : "ran";
}

/* Each state has a sign beside its colour. The part of a line that ran may hold code that did not.
 */
static void add_row(struct listing *listing, uint32_t number)
{
    const struct source *source = listing->source;
    struct buffer *page = &listing->page;
    struct buffer forks = {0};
    const struct line *line = source_line_at(source, number);
    const char *state = state_of(line, html_add_forks(&forks, &listing->forks, number));
    const char *change = is_near_diff(source, number) ? "" : " far";
    bool has_run = line && line->count;
    buffer_add_format(
        page, "<div id=\"L%" PRIu32 "\" class=\"%s%s\"><a href=\"#L%" PRIu32 "\">%" PRIu32 "</a>",
        number, state, source_is_in_diff(source, number) ? " changed" : change, number, number);
    if (line)
        buffer_add_format(page, "<span>%s</span>",
                          line->is_uncertain ? "?" : text_format("%" PRIu64, line->count));
    buffer_add_text(page, "<code>");
    html_add_code(page, &listing->text, number,
                  has_run ? source_spans_at(source, number) : (struct code_spans){0},
                  has_run ? listing->ending[number] : NULL);
    if (listing->deaths[number])
        buffer_add_format(page, "<b class=\"died\"> &dagger; died here (%s)</b>",
                          markup_text(listing->deaths[number]));
    buffer_add_format(page, "\n</code>%s", buffer_text(&forks));
    if (listing->site->runs->count)
        add_runs(listing, line);
    buffer_add_text(page, "</div>");
}

/* A browser that runs scripts takes what is in <noscript> for plain text, which costs it little.
 * Returns how many lines are shown at once. */
static size_t add_part(struct listing *listing, uint32_t first, uint32_t last, bool may_wait)
{
    uint32_t numbers[PART_LINES];
    size_t count = 0;
    size_t near = 0;
    for (uint32_t number = first; number <= last && number - first < PART_LINES; number++) {
        if (number <= listing->text.count || source_line_at(listing->source, number)) {
            numbers[count++] = number;
            near += is_near_diff(listing->source, number);
        }
    }
    if (!count)
        return 0;
    buffer_add_format(
        &listing->page, "<section data-first=\"%" PRIu32 "\" style=\"--rows:%zu\"%s>%s", first,
        near ? near : count, near ? "" : " class=\"far\"", may_wait || !near ? "<noscript>" : "");
    for (size_t i = 0; i < count; i++)
        add_row(listing, numbers[i]);
    buffer_add_format(&listing->page, "%s</section>\n", may_wait || !near ? "</noscript>" : "");
    return near ? count : 0;
}

static void add_lines(struct listing *listing, uint32_t last)
{
    struct line_ranges missed = summary_missed(listing->source);
    size_t shown = 0;
    buffer_add_format(&listing->page, "<main class=\"source%s\" data-stops=\"",
                      listing->site->runs->count ? " named" : "");
    for (size_t i = 0; i < missed.count; i++)
        buffer_add_format(&listing->page, "%" PRIu32 " ", missed.items[i].first);
    buffer_add_text(&listing->page, "\">\n");
    for (uint32_t first = 1; first <= last; first += PART_LINES)
        shown += add_part(listing, first, last, shown >= FIRST_SHOWN_LINES);
    buffer_add_text(&listing->page, "</main>\n");
}

static const char *calls_of(uint64_t count)
{
    return count ? counted(count, "call") : "<b>never called</b>";
}

static void add_functions(struct buffer *page, struct functions functions)
{
    if (!functions.count)
        return;
    buffer_add_format(page, "<details><summary>%s</summary><ul class=\"functions\">\n",
                      counted(functions.count, "function"));
    for (const struct function *function = functions.items;
         function < functions.items + functions.count; function++) {
        buffer_add_format(page, "<li><a href=\"#L%" PRIu32 "\"><code>%s</code></a> %s%s\n",
                          function->line, markup_text(function_title(function)),
                          calls_of(function->count), function->instance_count ? "<ul>" : "");
        for (size_t i = 0; i < function->instance_count; i++)
            buffer_add_format(page, "<li><code>%s</code> %s\n",
                              markup_text(demangle(function->instances[i].name)),
                              calls_of(function->instances[i].count));
        buffer_add_text(page, function->instance_count ? "</ul>" : "");
    }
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
    struct bytes file = text_bytes("");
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
    listing.text = source_lines_read(file, language_of((*source)->path));
    listing.forks = html_forks_start(*source);
    add_lines(&listing, last);
    buffer_add_format(&listing.page, "<p id=\"sets\" hidden>%s</p>\n</body>\n</html>\n",
                      list_join(listing.set_texts, " "));
    map_free(&listing.sets);
    file_unmap(file);
    return buffer_bytes(&listing.page);
}
