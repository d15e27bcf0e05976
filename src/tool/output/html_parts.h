/* What the index and the sources' pages have in common. */
#ifndef TOOL_OUTPUT_HTML_PARTS_H
#define TOOL_OUTPUT_HTML_PARTS_H

#include "tool/model/run_sets.h"
#include "tool/output/deaths.h"
#include "tool/output/table.h"

struct site_map {
    const struct coverage *coverage;
    const struct run_sets *runs;
    const char *top;  /* the folder that names are shown from */
    const char *home; /* and one that does not depend on the sources */
    struct death_groups deaths;
    const struct summary *summary;
    size_t caveat_count;
};

const char *html_name(const struct site_map *site, const char *path);

/* The file name of a source's page, which stays the same from report to report. */
const char *html_page_name(const struct site_map *site, const struct source *source);

/* `pages` leads from the page to the folder of the others. */
void html_add_head(struct buffer *page, const struct site_map *site, const char *title,
                   const char *pages);

void html_add_totals(struct buffer *page, const struct site_map *site,
                     struct source *const *sources, size_t count);

/* The deaths with their stacks: all, or those with a frame in `source`. */
void html_add_deaths(struct buffer *page, const struct site_map *site, const struct source *source,
                     const char *pages);

#endif
