#include "tool/output/html_parts.h"

#include "base/path.h"
#include "format/hash.h"
#include "tool/output/deaths.h"
#include "tool/output/markup.h"
#include "tool/system/terminal.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *html_name(const struct site_map *site, const char *path)
{
    return path_relative(site->top, path);
}

const char *html_page_name(const struct site_map *site, const struct source *source)
{
    const char *name = html_name(site, source->path);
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

const char *html_percent(struct tally tally)
{
    unsigned tenths = tally.total ? (unsigned)(1000 * tally.covered / tally.total) : 0;
    return tally.total ? text_format("%u.%u%%", tenths / 10, tenths % 10) : "&ndash;";
}

void html_add_totals(struct buffer *page, const struct site_map *site,
                     struct source *const *sources, size_t count)
{
    buffer_add_text(page, "<dl class=\"totals\">");
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(site->summary, measure)) {
        struct tally tally = tally_of(sources, count, measure);
        buffer_add_format(page, "<div><dt>%s</dt><dd><b>%s</b> %" PRIu64 "/%" PRIu64 "</dd></div>",
                          measure_titles[measure], html_percent(tally), tally.covered, tally.total);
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

static bool has_frame_in(const struct run_end *end, const struct source *source)
{
    for (const struct thread_end *thread = end->threads; thread < end->threads + end->thread_count;
         thread++)
        for (size_t i = 0; i < thread->count; i++)
            if (text_equal(thread->frames[i].path, source->path))
                return true;
    return false;
}

void html_add_deaths(struct buffer *page, const struct site_map *site, const struct source *source,
                     const char *pages)
{
    const struct coverage *coverage = site->coverage;
    for (const struct run_end *end = coverage->ends; end < coverage->ends + coverage->end_count;
         end++) {
        if (source && !has_frame_in(end, source))
            continue;
        buffer_add_format(page, "<details class=\"death\"><summary>&dagger; %s ended by %s in ",
                          counted(end->count, "run"), markup_text(end->cause));
        add_frame(page, site, death_frame(coverage, end->threads), pages);
        buffer_add_text(page, "</summary>\n");
        for (size_t thread = 0; thread < end->thread_count; thread++) {
            buffer_add_format(page, "<p>Thread %zu</p><ol>", thread + 1);
            for (size_t i = 0; i < end->threads[thread].count; i++) {
                buffer_add_text(page, "<li>");
                add_frame(page, site, &end->threads[thread].frames[i], pages);
                buffer_add_text(page, "</li>");
            }
            buffer_add_text(page, "</ol>\n");
        }
        buffer_add_text(page, "</details>\n");
    }
}
