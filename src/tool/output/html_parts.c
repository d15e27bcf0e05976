#include "tool/output/html_parts.h"

#include "base/path.h"
#include "format/hash.h"
#include "tool/output/markup.h"
#include "tool/system/terminal.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    SHOWN_CRASHES = 3,
    LISTED_STACKS = 10,
    LISTED_THREADS = 64
};

const char *html_name(const struct site_map *site, const char *path)
{
    return path_relative(site->top, path);
}

const char *html_page_name(const struct site_map *site, const struct source *source)
{
    const char *name = path_relative(site->home, source->path);
    char *hint = text_format("%.60s", path_base(name));
    for (char *at = hint; *at; at++)
        if ((unsigned char)*at > 'z' ||
            !(isalnum((unsigned char)*at) || (*at == '.' && at != hint)))
            *at = '_';
    return text_format("%s-%012" PRIx64 ".html", hint, hash_bytes(0, name, strlen(name)) >> 16);
}

void html_add_head(struct buffer *page, const struct site_map *site, const char *title,
                   const char *pages)
{
    buffer_add_format(
        page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, "
        "initial-scale=1\">\n<title>%s</title>\n"
        "<link rel=\"stylesheet\" href=\"%spage.css\">\n<script src=\"%spage.js\"></script>\n",
        markup_text(title), pages, pages);
    if (site->runs->count && !*pages)
        buffer_add_text(page, "<script src=\"runs.js\" defer></script>\n");
    buffer_add_text(page, "</head>\n<body>\n");
}

void html_add_totals(struct buffer *page, const struct site_map *site,
                     struct source *const *sources, size_t count)
{
    buffer_add_text(page, "<dl class=\"totals\">");
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(site->summary, measure)) {
        struct tally tally = tally_of(sources, count, measure);
        buffer_add_format(page, "<div><dt>%s</dt><dd><b>%s</b> %" PRIu64 "/%" PRIu64 "</dd></div>",
                          measure_titles[measure], table_percent(tally), tally.covered,
                          tally.total);
    }
    buffer_add_text(page, "</dl>\n");
}

static void add_frame(struct buffer *page, const struct site_map *site, const struct frame *frame,
                      const char *pages)
{
    const struct source *source = map_get(&site->coverage->by_path, text_bytes(frame->path));
    bool has_page = source && source->lines.count && (source->in_diff || !site->coverage->has_diff);
    const char *place = text_format(
        "%s:%" PRIu32, markup_text(has_page ? html_name(site, frame->path) : frame->path),
        frame->line);
    buffer_add_format(page, "<code>%s</code> at ", markup_text(frame->function));
    if (has_page)
        buffer_add_format(page, "<a href=\"%s%s#L%" PRIu32 "\">%s</a>", pages,
                          html_page_name(site, source), frame->line, place);
    else
        buffer_add_text(page, place);
}

static bool has_frame_in(const struct death_group *group, const struct source *source)
{
    for (size_t at = 0; at < group->end_count; at++)
        for (size_t i = 0; i < group->ends[at]->threads->count; i++)
            if (text_equal(group->ends[at]->threads->frames[i].path, source->path))
                return true;
    return false;
}

static void add_stacks(struct buffer *page, const struct site_map *site, const struct run_end *end,
                       const char *pages)
{
    for (size_t thread = 0; thread < end->thread_count && thread < LISTED_THREADS; thread++) {
        buffer_add_format(page, "<p>%s</p><ol>",
                          thread ? "Another thread was here"
                                 : text_format("The stack of %s", counted(end->count, "run")));
        for (size_t i = 0; i < end->threads[thread].count; i++) {
            buffer_add_text(page, "<li>");
            add_frame(page, site, &end->threads[thread].frames[i], pages);
            buffer_add_text(page, "</li>");
        }
        buffer_add_text(page, "</ol>\n");
    }
}

static void add_group(struct buffer *page, const struct site_map *site,
                      const struct death_group *group, const char *pages)
{
    bool is_crash = death_is_crash(group->ends[0]);
    buffer_add_format(page, "<details class=\"death%s\"><summary>%s%s in ",
                      is_crash ? "" : " deliberate", is_crash ? "&dagger; " : "",
                      markup_text(death_summary(group)));
    add_frame(page, site, group->frame, pages);
    buffer_add_text(page, "</summary>\n");
    for (size_t i = 0; i < group->end_count && i < LISTED_STACKS; i++)
        add_stacks(page, site, group->ends[i], pages);
    if (group->end_count > LISTED_STACKS)
        buffer_add_format(page, "<p>The JSON has %s.</p>",
                          counted(group->end_count - LISTED_STACKS, "more stack"));
    buffer_add_text(page, "</details>\n");
}

void html_add_deaths(struct buffer *page, const struct site_map *site, const struct source *source,
                     const char *pages)
{
    struct buffer folded = {0};
    size_t shown = 0;
    size_t others = 0;
    for (size_t i = 0; i < site->deaths.count; i++) {
        if (source && !has_frame_in(&site->deaths.items[i], source))
            continue;
        bool is_shown = i < site->deaths.crash_count && shown < SHOWN_CRASHES;
        add_group(is_shown ? page : &folded, site, &site->deaths.items[i], pages);
        shown += is_shown;
        others += !is_shown;
    }
    if (others)
        buffer_add_format(
            page,
            "<details class=\"ends\"><summary>%s where runs ended early</summary>\n%s</details>\n",
            counted(others, shown ? "more place" : "place"), buffer_text(&folded));
}
