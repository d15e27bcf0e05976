#include "tool/output/html.h"

#include "base/file.h"
#include "base/path.h"
#include "base/programs.h"
#include "tool/model/source_text.h"
#include "tool/output/lcov.h"
#include "tool/system/subprocess.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <string.h>

/* genhtml puts names into pages, links and shell commands as they are. */
static const char *harmless(const char *name)
{
    char *copy = text_format("%s", name);
    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("<>&\"'`$\\#?%:|;*", *at) ||
            (*at == '-' && (at == copy || at[-1] == '/')))
            *at = '_';
    return copy;
}

/* Copies the source into a tree with harmless names, and describes the copy. */
static void add_page(struct buffer *tracefile, struct source source, const char *copy)
{
    struct bytes text;
    if (!source_text_map(source.path, &text)) {
        warn("no page for %s: %s; " WHERE_SOURCES_ARE, source.path, strerror(errno));
        return;
    }
    while (file_status(copy).kind != FILE_MISSING)
        copy = text_format("%s_", copy);
    write_file(copy, text);
    source.path = copy;
    lcov_write_source(tracefile, &source);
}

void html_write(const struct coverage *coverage, const char *folder)
{
    struct list genhtml = programs_find("genhtml");
    if (!genhtml.count)
        fail("--html needs genhtml; install it (Debian: lcov)");
    const char *top = NULL;
    for (size_t i = 0; i < coverage->count; i++)
        top = path_shared_folder(top, coverage->sources[i]->path);
    const char *project = *path_base(path_tidy(top)) ? path_base(path_tidy(top)) : "root";
    const char *tree = scratch_path("sources");
    struct buffer tracefile = {0};
    for (size_t i = 0; i < coverage->count; i++) {
        const char *name = text_format("%s/%s", project, coverage->sources[i]->path + strlen(top));
        add_page(&tracefile, *coverage->sources[i], path_join(tree, harmless(name)));
    }
    if (!tracefile.size)
        fail("found none of the sources; " WHERE_SOURCES_ARE);

    const char *tracefile_path = scratch_path("coverage.info");
    write_file(tracefile_path, buffer_bytes(&tracefile));
    struct list command = {0};
    list_add(&command, genhtml.items[0]);
    list_add_words(&command, "--quiet --branch-coverage --legend --title coverage");
    /* lcov 2 stops at a function whose lines ran though it was not entered, as after --since. */
    if (subprocess_version(genhtml.items[0]) >= 2)
        list_add_words(&command, "--ignore-errors inconsistent,category,range,unsupported");
    if (programs_find("c++filt").count)
        list_add(&command, "--demangle-cpp");
    list_add(&command, text_format("--prefix=%s", tree));
    list_add(&command, text_format("--output-directory=%s", path_absolute(folder)));
    list_add(&command, tracefile_path);
    if (!folder_make(folder, false))
        fail("cannot make %s: %s", folder, strerror(errno));
    subprocess_run(command);
}
