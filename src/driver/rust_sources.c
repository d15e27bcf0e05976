#include "driver/rust_sources.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/process.h"
#include "binary/crate_files.h"
#include "driver/compiled_text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ROOT_VARIABLE "PROFCC_CRATE_ROOT"
#define START_VARIABLE "PROFCC_CRATE_START"
#define MARK "\n# env-dep:PROFCC_CONTINUOUS"

void rust_sources_announce(const char *root)
{
    process_set_variable(ROOT_VARIABLE, root ? root : "");
    process_set_variable(START_VARIABLE, text_format("%" PRIu64, file_time_now()));
}

struct listing {
    struct compile_start start;
    struct source_list list;
    struct map seen;
};

static struct listing listing_start(void)
{
    const char *time = process_variable(START_VARIABLE);
    return (struct listing){.start.time = time ? strtoull(time, NULL, 10) : UINT64_MAX};
}

static void add_source(struct listing *listing, const char *name)
{
    struct listed_source source = {.name = name};
    if (text_ends(name, ".rs") && map_add(&listing->seen, text_bytes(name)) &&
        compiled_text_digest(&listing->start, name, &source.digest))
        *ARENA_PUSH(listing->list.items, listing->list.count) = source;
}

/* The file of dependencies has a rule without prerequisites for each source. */
static void add_dependencies(struct listing *listing, const char *dependency_file)
{
    struct bytes text;
    if (!file_read(dependency_file, RESPONSE_MAX_BYTES, &text))
        return;
    struct list lines = text_split((const char *)text.data, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct buffer path = {0};
        for (const char *at = lines.items[i]; *at && text_ends(at, ":") && at[1]; at++)
            if (!text_starts(at, "\\ "))
                buffer_add_char(&path, *at);
        add_source(listing, buffer_text(&path));
    }
}

void rust_sources_list(const char *dependency_file)
{
    struct listing listing = listing_start();
    add_dependencies(&listing, dependency_file);
    map_free(&listing.seen);
    file_publish(crate_file(dependency_file, CRATE_SOURCES_EXTENSION),
                 source_list_write(&listing.list));
}

/* An empty variable is not unset. */
void rust_sources_mark(const char *dependency_file)
{
    if (file_status(dependency_file).kind != FILE_REGULAR)
        return;
    const char *value = getenv("PROFCC_CONTINUOUS");
    const char *text = text_format(MARK "%s%s\n", value ? "=" : "", value ? value : "");
    if (!file_append(dependency_file, text_bytes(text)))
        fail("cannot write %s: %s", dependency_file, strerror(errno));
}

void rust_sources_append(const struct job *link, const char *output)
{
    struct listing listing = listing_start();
    if (process_variable(ROOT_VARIABLE))
        add_source(&listing, process_variable(ROOT_VARIABLE));
    for (size_t i = 0; i < link->link_files.count; i++) {
        struct source_list list = crate_sources(link->link_files.items[i]);
        for (size_t at = 0; at < list.count; at++)
            if (map_add(&listing.seen, text_bytes(list.items[at].name)))
                *ARENA_PUSH(listing.list.items, listing.list.count) = list.items[at];
    }
    add_dependencies(&listing, crate_file(output, ".d"));
    map_free(&listing.seen);
    if (listing.list.count && file_status(output).kind == FILE_REGULAR)
        file_append(output, source_list_write(&listing.list));
}
