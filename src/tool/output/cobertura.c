#include "tool/output/cobertura.h"

#include "base/arena.h"
#include "base/path.h"
#include "tool/model/functions.h"
#include "tool/model/summary.h"
#include "tool/output/markup.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* Jenkins reads a larger count as 0. */
static uint64_t hits_of(uint64_t count)
{
    return count < INT32_MAX ? count : INT32_MAX;
}

static double rate_of(struct tally tally)
{
    return tally.total ? (double)tally.covered / (double)tally.total : 1;
}

static void add_rates(struct buffer *xml, struct source *const *sources, size_t count)
{
    buffer_add_format(xml, " line-rate=\"%.9f\" branch-rate=\"%.9f\" complexity=\"0\"",
                      rate_of(tally_of(sources, count, MEASURE_LINES)),
                      rate_of(tally_of(sources, count, MEASURE_BRANCHES)));
}

/* Jenkins refuses a class with two methods of one name and signature, as demangling can make. A
 * method has only its first line, since GitLab limits the size of the file. */
static void add_methods(struct buffer *xml, struct functions functions)
{
    struct map names = {0};
    for (const struct function *function = functions.items;
         function < functions.items + functions.count; function++) {
        const char *name = markup_text(function_title(function));
        const char *signature =
            map_add(&names, text_bytes(name)) ? "" : markup_text(function_symbol(function));
        buffer_add_format(xml,
                          "<method name=\"%s\" signature=\"%s\" line-rate=\"%d\" "
                          "branch-rate=\"%d\" complexity=\"0\"><lines><line number=\"%" PRIu32
                          "\" hits=\"%" PRIu64 "\" branch=\"false\"/></lines></method>\n",
                          name, signature, function->count != 0, function->count != 0,
                          function->line, hits_of(function->count));
    }
    map_free(&names);
}

static void add_class(struct buffer *xml, struct source *const *source, const char *root)
{
    const char *name = markup_text(path_relative(root, (*source)->path));
    buffer_add_format(xml, "<class name=\"%s\" filename=\"%s\"", name, name);
    add_rates(xml, source, 1);
    buffer_add_text(xml, ">\n<methods>\n");
    add_methods(xml, (*source)->functions);
    buffer_add_text(xml, "</methods>\n<lines>\n");
    struct lines lines = (*source)->lines;
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        struct branches branches = source_branches_at((*source), line->line);
        size_t taken = rows_covered(ROWS(branches));
        buffer_add_format(xml,
                          "<line number=\"%" PRIu32 "\" hits=\"%" PRIu64 "\" branch=", line->line,
                          hits_of(line->count));
        if (branches.count)
            buffer_add_format(xml, "\"true\" condition-coverage=\"%zu%% (%zu/%zu)\"/>\n",
                              100 * taken / branches.count, taken, branches.count);
        else
            buffer_add_text(xml, "\"false\"/>\n");
    }
    buffer_add_text(xml, "</lines>\n</class>\n");
}

static size_t folder_length(const struct source *source)
{
    return (size_t)(path_base(source->path) - source->path);
}

static int compare_folders(const void *left, const void *right)
{
    const struct source *one = *(struct source *const *)left;
    const struct source *other = *(struct source *const *)right;
    ORDER_BY(folder_length(one), folder_length(other));
    return strncmp(one->path, other->path, folder_length(one));
}

static int compare_in_folders(const void *left, const void *right)
{
    int order = compare_folders(left, right);
    return order ? order
                 : strcmp((*(struct source *const *)left)->path,
                          (*(struct source *const *)right)->path);
}

/* Jenkins refuses a report without a package, so there is one even if it has no class. */
static void add_packages(struct buffer *xml, const struct coverage *coverage, const char *root)
{
    struct source **sources = (struct source **)arena_allocate(coverage->count, sizeof(void *));
    for (size_t i = 0; i < coverage->count; i++)
        sources[i] = coverage->sources[i];
    array_sort((void *)sources, coverage->count, sizeof(void *), compare_in_folders);
    size_t end = 0;
    do {
        size_t first = end;
        while (end < coverage->count &&
               compare_folders((void *)&sources[first], (void *)&sources[end]) == 0)
            end++;
        buffer_add_format(xml, "<package name=\"%s\"",
                          end ? markup_text(path_folder(path_relative(root, sources[first]->path)))
                              : ".");
        add_rates(xml, sources + first, end - first);
        buffer_add_text(xml, ">\n<classes>\n");
        for (size_t i = first; i < end; i++)
            add_class(xml, &sources[i], root);
        buffer_add_text(xml, "</classes>\n</package>\n");
    } while (end < coverage->count);
}

/* Codecov refuses a report whose time is not recent. */
struct bytes cobertura_write(const struct coverage *coverage, const char *root)
{
    struct buffer xml = {0};
    struct tally lines = tally_of(coverage->sources, coverage->count, MEASURE_LINES);
    struct tally branches = tally_of(coverage->sources, coverage->count, MEASURE_BRANCHES);
    buffer_add_text(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage");
    add_rates(&xml, coverage->sources, coverage->count);
    buffer_add_format(&xml,
                      " lines-covered=\"%" PRIu64 "\" lines-valid=\"%" PRIu64
                      "\" branches-covered=\"%" PRIu64 "\" branches-valid=\"%" PRIu64 "\"",
                      lines.covered, lines.total, branches.covered, branches.total);
    buffer_add_format(
        &xml,
        " version=\"profcc " PROFCC_VERSION
        "\" timestamp=\"%lld\">\n<sources><source>%s</source></sources>\n<packages>\n",
        (long long)time(NULL), markup_text(root));
    add_packages(&xml, coverage, root);
    buffer_add_text(&xml, "</packages>\n</coverage>\n");
    return buffer_bytes(&xml);
}
