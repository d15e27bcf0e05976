#include "tool/output/html.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "tool/output/caveats.h"
#include "tool/output/html_source.h"
#include "tool/output/markup.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"

#include <inttypes.h>
#include <string.h>

/* The style sheet, the scripts of browser/, and NULL. */
extern const unsigned char *const embedded_texts[];

enum {
    SHOWN_CAVEATS = 3,
    MOST_OPEN_FILES = 300 /* a larger tree starts with its folders closed */
};

struct tree {
    struct buffer page;
    const struct site_map *site;
    struct source *const *sources;
    const char **names;
};

static void add_cells(struct tree *tree, size_t first, size_t count)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(tree->site->summary, measure)) {
        struct tally tally = tally_of(tree->sources + first, count, measure);
        buffer_add_format(&tree->page, "<td data-value=\"%g\">",
                          tally.total ? (double)tally.covered / (double)tally.total : 2);
        if (measure == MEASURE_LINES)
            buffer_add_format(&tree->page,
                              "<progress value=\"%" PRIu64 "\" max=\"%" PRIu64 "\"></progress>",
                              tally.covered, tally.total);
        buffer_add_format(&tree->page, "%s <small>%" PRIu64 "/%" PRIu64 "</small>",
                          table_percent(tally), tally.covered, tally.total);
        if (measure == MEASURE_LINES)
            buffer_add_format(&tree->page, "<td data-value=\"%" PRIu64 "\">%" PRIu64,
                              tally.total - tally.covered, tally.total - tally.covered);
    }
    buffer_add_char(&tree->page, '\n');
}

/* The sources are sorted, so those below one folder are together. `known` characters of their names
 * are the folder's. A folder that holds only another shares its row. */
static void add_rows(struct tree *tree, size_t first, size_t end, size_t known, int depth)
{
    const char *hidden = depth && tree->site->coverage->count > MOST_OPEN_FILES ? " shut" : "";
    for (size_t next; first < end; first = next) {
        const char *name = tree->names[first];
        size_t length = known + strcspn(name + known, "/") + 1;
        for (next = first + 1;
             name[length - 1] && next < end && strncmp(tree->names[next], name, length) == 0;)
            next++;
        buffer_add_format(&tree->page, "<tr class=\"%s%s\" data-depth=\"%d\"><th>",
                          name[length - 1] ? "folder" : "file", hidden, depth);
        for (int level = 0; level < depth; level++)
            buffer_add_text(&tree->page, "<i></i>");
        if (!name[length - 1]) {
            buffer_add_format(&tree->page, "<a href=\"" HTML_PAGES "/%s\">%s</a>",
                              html_page_name(tree->site, tree->sources[first]),
                              markup_text(name + known));
            add_cells(tree, first, 1);
            continue;
        }
        for (size_t at = length; name[at] && name[at] == tree->names[next - 1][at]; at++)
            if (name[at] == '/')
                length = at + 1;
        buffer_add_format(&tree->page, "<button aria-expanded=\"%s\">%s</button>",
                          tree->site->coverage->count > MOST_OPEN_FILES ? "false" : "true",
                          markup_text(text_copy(name + known, length - known)));
        add_cells(tree, first, next - first);
        add_rows(tree, first, next, length, depth + 1);
    }
}

static struct bytes index_page(const struct site_map *site, struct list caveats)
{
    const struct coverage *coverage = site->coverage;
    const char *title = coverage->has_diff ? "Coverage of the changed lines" : "Coverage";
    struct tree tree = {.site = site,
                        .sources = coverage->sources,
                        .names = (const char **)arena_allocate(coverage->count, sizeof(void *))};
    for (size_t i = 0; i < coverage->count; i++)
        tree.names[i] = html_name(site, coverage->sources[i]->path);
    html_add_head(&tree.page, site, title, HTML_PAGES "/");
    buffer_add_format(&tree.page, "<header><h1>%s</h1>\n", title);
    html_add_totals(&tree.page, site, coverage->sources, coverage->count);
    buffer_add_text(&tree.page, "</header>\n");
    html_add_deaths(&tree.page, site, NULL, HTML_PAGES "/");
    for (size_t i = 0; i < caveats.count; i++) {
        if (i == SHOWN_CAVEATS)
            buffer_add_format(&tree.page, "<details><summary>%s</summary>",
                              counted(caveats.count - i, "more caveat"));
        buffer_add_format(&tree.page, "<p class=\"caveat\">%s</p>\n",
                          markup_text(caveats.items[i]));
    }
    buffer_add_text(&tree.page, caveats.count > SHOWN_CAVEATS ? "</details>" : "");
    buffer_add_text(
        &tree.page,
        "<nav class=\"tools\"><input id=\"filter\" type=\"search\" "
        "placeholder=\"Filter files (/)\" aria-label=\"Filter files\" autocomplete=\"off\">"
        "<button id=\"flat\" aria-pressed=\"false\">Worst files first</button>"
        "<button id=\"theme\">Light or dark</button></nav>\n<table "
        "class=\"tree\">\n<thead><tr><th><button>File</button>");
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(site->summary, measure))
        buffer_add_format(&tree.page, "<th><button>%s</button>%s", measure_titles[measure],
                          measure == MEASURE_LINES ? "<th id=\"missed\"><button>Missed</button>"
                                                   : "");
    buffer_add_text(&tree.page, "</thead>\n<tbody>\n");
    add_rows(&tree, 0, coverage->count, 0, 0);
    buffer_add_text(&tree.page, "</table>\n</body>\n</html>\n");
    return buffer_bytes(&tree.page);
}

static const char *top_folder(const struct coverage *coverage)
{
    const char *top = NULL;
    for (size_t i = 0; i < coverage->count; i++)
        top = path_shared_folder(top, coverage->sources[i]->path);
    return coverage->selection.root ? coverage->selection.root : path_tidy(top && *top ? top : "/");
}

struct bytes html_write(const struct coverage *coverage, const struct summary *summary,
                        const struct run_sets *runs, const char *pages)
{
    struct list caveats = caveats_list(coverage, summary);
    const char *root = coverage->selection.root;
    struct site_map site = {.coverage = coverage,
                            .runs = runs,
                            .top = top_folder(coverage),
                            .home = root ? root : path_resolved("."),
                            .deaths = deaths_group(coverage),
                            .summary = summary,
                            .caveat_count = caveats.count};
    struct buffer script = {0};
    for (size_t i = 1; embedded_texts[i]; i++)
        buffer_add_text(&script, (const char *)embedded_texts[i]);
    write_file(path_join(pages, "page.css"), text_bytes((const char *)embedded_texts[0]));
    write_file(path_join(pages, "page.js"), buffer_bytes(&script));
    if (runs->count) {
        cJSON *names = json_object();
        json_add_list(names, "names", (struct list){runs->names, runs->count});
        write_file(path_join(pages, "runs.js"),
                   text_bytes(text_format("var namedRuns = %s;\n",
                                          text_as_utf8(cJSON_PrintUnformatted(names)))));
    }
    for (size_t i = 0; i < coverage->count; i++) {
        struct arena_mark mark = arena_mark();
        write_file(path_join(pages, html_page_name(&site, coverage->sources[i])),
                   html_source_page(&site, &coverage->sources[i]));
        arena_release(mark);
    }
    return index_page(&site, caveats);
}
