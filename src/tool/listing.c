#include "tool/listing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/programs.h"
#include "binary/bytes.h"
#include "tool/helpers.h"
#include "tool/lcov.h"
#include "tool/output.h"
#include "tool/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define WHERE_SOURCES_ARE "say where the sources are with --path-map OLD=NEW"

static const struct source *find_source(const struct coverage *coverage, const char *name)
{
    const struct source *found = NULL;
    struct list paths = {0};
    for (const struct source *source = coverage->sources;
         source < coverage->sources + coverage->count; source++) {
        if (file_is_same(source->path, name) || text_equal(source->path, name))
            return source;
        if (text_ends(source->path, text_format("/%s", name))) {
            found = source;
            list_add(&paths, coverage_short_path(source->path));
        }
    }
    if (paths.count > 1)
        fail("%s could mean any of %s", name, list_join(paths, ", "));
    if (!found)
        fail("the report has no source named %s; without --show it lists those that it has", name);
    return found;
}

static bool map_text(const char *path, struct bytes *text)
{
    if (!file_map(path, text))
        return false;
    if (bytes_start_with(*text, "\xef\xbb\xbf"))
        *text = bytes_slice(*text, 3, text->size - 3);
    return true;
}

/* Compilers end a line at CR, at LF, and at both together. */
static struct bytes take_line(struct bytes *text)
{
    size_t length = 0;
    while (length < text->size && text->data[length] != '\r' && text->data[length] != '\n')
        length++;
    struct bytes line = {text->data, length};
    length += bytes_start_with(bytes_slice(*text, length, 2), "\r\n") ? 2 : 1;
    *text = bytes_slice(*text, length, text->size - length);
    return line;
}

void listing_print(const struct coverage *coverage, const char *name)
{
    const struct source *source = find_source(coverage, name);
    struct items lines = source->kinds[ITEM_LINE];
    struct bytes text;
    if (!map_text(source->path, &text))
        fail("cannot read %s: %s; " WHERE_SOURCES_ARE, source->path, strerror(errno));
    puts(terminal_paint(COLOUR_BOLD, terminal_cell(coverage_short_path(source->path), 0)));
    size_t next = 0;
    for (uint32_t number = 1; text.size; number++) {
        while (next < lines.count && lines.items[next].line < number)
            next++;
        const char *count = "         ";
        if (next < lines.count && lines.items[next].line == number)
            count = terminal_paint(lines.items[next].count ? COLOUR_GREEN : COLOUR_RED,
                                   text_format("%9" PRIu64, lines.items[next].count));
        struct bytes line = take_line(&text);
        printf("%5" PRIu32 "|%s|%.*s\n", number, count, (int)line.size, (const char *)line.data);
    }
}

/* genhtml puts names into pages, links and shell commands as they are. */
static const char *harmless(const char *name)
{
    char *copy = text_format("%s", name);
    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("<>&\"'`$\\#?%:|;*", *at))
            *at = '_';
    return copy;
}

/* Copies the source into a tree with harmless names, and describes the copy. */
static void add_page(struct buffer *tracefile, struct source source, const char *copy)
{
    struct bytes text;
    if (!map_text(source.path, &text)) {
        warn("no page for %s: %s; " WHERE_SOURCES_ARE, source.path, strerror(errno));
        return;
    }
    while (file_status(copy).kind != FILE_MISSING)
        copy = text_format("%s_", copy);
    output_write(copy, text);
    source.path = copy;
    lcov_write_source(tracefile, &source);
}

void listing_write_pages(const struct coverage *coverage, const char *folder)
{
    struct list genhtml = programs_find("genhtml");
    if (!genhtml.count)
        fail("--html needs genhtml; install it (Debian: lcov)");
    const char *top = NULL;
    for (size_t i = 0; i < coverage->count; i++)
        top = path_shared_folder(top, coverage->sources[i].path);
    const char *project = *path_base(path_tidy(top)) ? path_base(path_tidy(top)) : "root";
    const char *tree = output_scratch("sources");
    struct buffer tracefile = {0};
    for (size_t i = 0; i < coverage->count; i++) {
        const char *name = text_format("%s/%s", project, coverage->sources[i].path + strlen(top));
        add_page(&tracefile, coverage->sources[i], path_join(tree, harmless(name)));
    }
    if (!tracefile.size)
        fail("found none of the sources; " WHERE_SOURCES_ARE);

    const char *tracefile_path = output_scratch("coverage.info");
    output_write(tracefile_path, buffer_bytes(&tracefile));
    struct list command = {0};
    list_add(&command, genhtml.items[0]);
    list_add_words(&command, "--quiet --branch-coverage --legend --title coverage");
    /* lcov 2 stops at a function whose lines ran though it was not entered, as after --since. */
    if (helper_version(genhtml.items[0]) >= 2)
        list_add_words(&command, "--ignore-errors inconsistent,category,range,unsupported");
    if (programs_find("c++filt").count)
        list_add(&command, "--demangle-cpp");
    list_add(&command, text_format("--prefix=%s", tree));
    list_add(&command, text_format("--output-directory=%s", path_absolute(folder)));
    list_add(&command, tracefile_path);
    if (!folder_make(folder, false))
        fail("cannot make %s: %s", folder, strerror(errno));
    helper_run(command);
}
