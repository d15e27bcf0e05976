#include "tool/cli/forms.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/cli/verbs.h"
#include "tool/collect/each_run.h"
#include "tool/output/cobertura.h"
#include "tool/output/html.h"
#include "tool/output/lcov.h"
#include "tool/output/markdown.h"
#include "tool/output/sonar.h"
#include "tool/store/saved.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <string.h>

static void refuse_shared_file(const struct arguments *arguments)
{
    for (enum data_option option = 0; option < OPTION_COUNT; option++) {
        const char *path =
            option_is_among(option, FORM_OPTIONS) ? argument(arguments, option) : NULL;
        if (!path || is_standard_output(path) || file_status(path).kind == FILE_OTHER)
            continue;
        for (enum data_option other = 0; other < option; other++)
            if (option_is_among(other, FORM_OPTIONS) && argument(arguments, other) &&
                text_equal(path_tidy(path), path_tidy(argument(arguments, other))))
                fail("%s and %s would both go to %s", option_name(other), option_name(option),
                     path);
    }
}

bool forms_take_output(const struct arguments *arguments)
{
    struct list takers = {0};
    for (enum data_option option = 0; option < OPTION_COUNT; option++)
        if (option_is_among(option, FORM_OPTIONS) && argument(arguments, option) &&
            is_standard_output(argument(arguments, option)))
            list_add(&takers, option_name(option));
    refuse_shared_file(arguments);
    bool takes = takers.count != 0;
    if (takes && argument(arguments, OPTION_JSON))
        list_add(&takers, "--json");
    if (takes && argument(arguments, OPTION_SHOW))
        list_add(&takers, "--show");
    if (takers.count > 1)
        fail("%s and %s would both go to standard output; give %s the name of a file",
             takers.items[0], takers.items[1], takers.items[0]);
    return takes;
}

static void add_run(void *sets, const char *name, struct coverage *run, bool lacks_data)
{
    (void)lacks_data;
    run_sets_add(sets, name, run);
}

/* The index comes last, so that it never leads to a page that is not there. */
static void write_pages(const char *folder, const struct coverage *coverage,
                        const struct summary *summary, struct inventory *named)
{
    struct run_sets runs = {.coverage = coverage, .capacity = named->run_labels.count};
    struct text_cache texts = {0};
    each_run_visit(named, (struct run_visit){coverage->selection, &texts, add_run, &runs});
    text_cache_free(&texts);
    if (!folder_make(folder, false))
        fail("cannot make %s: %s", folder, strerror(errno));
    const char *pages = path_join(folder, HTML_PAGES);
    struct bytes index = html_write(coverage, summary, &runs, saved_start(pages, "report"));
    saved_publish(pages);
    write_result(path_join(folder, "index.html"), index);
}

static const char *repository_around(const char *folder)
{
    for (const char *below = ""; !text_equal(folder, below);
         below = folder, folder = path_folder(folder))
        if (file_status(path_join(folder, ".git")).kind != FILE_MISSING)
            return folder;
    return NULL;
}

/* No reader of the XML forms or of a comment finds a path that starts with "..", as those from a
 * build folder would. */
static const char *root_of_project(const struct coverage *coverage)
{
    const char *current = path_resolved(".");
    const char *outside = NULL;
    const char *shared = path_join(current, "");
    if (coverage->selection.root)
        return coverage->selection.root;
    for (size_t i = 0; i < coverage->count; i++) {
        const char *path = coverage->sources[i]->path;
        if (!outside && !text_starts(path, path_join(current, "")))
            outside = path;
        shared = path_shared_folder(shared, path);
    }
    if (!outside)
        return current;
    const char *top = repository_around(current);
    if (!top)
        top = repository_around(path_folder(outside));
    return top ? top : path_tidy(*shared ? shared : current);
}

void forms_write(const struct arguments *arguments, const struct coverage *coverage,
                 const struct summary *summary, struct inventory *data)
{
    if (argument(arguments, OPTION_LCOV))
        write_result(argument(arguments, OPTION_LCOV),
                     lcov_write(coverage, (int)argument_number(arguments, OPTION_LCOV_VERSION, 1)));
    if (argument(arguments, OPTION_COBERTURA))
        write_result(argument(arguments, OPTION_COBERTURA),
                     cobertura_write(coverage, root_of_project(coverage)));
    if (argument(arguments, OPTION_SONAR))
        write_result(argument(arguments, OPTION_SONAR),
                     sonar_write(coverage, root_of_project(coverage)));
    if (argument(arguments, OPTION_MARKDOWN))
        write_result(argument(arguments, OPTION_MARKDOWN),
                     markdown_write(coverage, summary, root_of_project(coverage)));
    if (argument(arguments, OPTION_HTML))
        write_pages(argument(arguments, OPTION_HTML), coverage, summary, data);
}
