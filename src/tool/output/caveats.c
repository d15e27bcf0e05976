#include "tool/output/caveats.h"

#include "tool/model/filter.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

#define MAY_BE_OFF "may be off by one for each call that was under way"

/* The first file for which the key is true, and how many more there are; or NULL. */
static const char *files_that_are(const cJSON *summary, const char *key)
{
    struct list paths = {0};
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next)
        if (cJSON_IsTrue(cJSON_GetObjectItem(file, key)))
            list_add(&paths, terminal_cell(short_path(json_text(file, "path")), 0));
    return first_and_others(paths);
}

static const char *modules_in(const cJSON *summary, const char *key)
{
    struct list paths = {0};
    for (const cJSON *module = json_first(summary, key); module; module = module->next)
        list_add(&paths, terminal_cell(short_path(module->valuestring), 0));
    return first_and_others(paths);
}

static void add_about(struct list *caveats, const char *before, const char *subject,
                      const char *after)
{
    if (subject)
        list_add(caveats, text_format("%s%s%s", before, subject, after));
}

static void add_about_runs(struct list *caveats, const cJSON *summary)
{
    uint64_t abrupt = json_count_of(summary, "abrupt_runs");
    uint64_t uncorrected = json_count_of(summary, "uncorrected_runs");
    uint64_t live = json_count_of(summary, "live_runs");
    const char *runs = counted(json_count_of(summary, "runs"), "run");
    if (uncorrected && uncorrected < abrupt)
        list_add(caveats, text_format("%" PRIu64 " of %s ended abruptly, and %" PRIu64
                                      " of those could not be corrected. Lines just after the "
                                      "point of death may be shown as run.",
                                      abrupt, runs, uncorrected));
    else if (uncorrected)
        list_add(
            caveats,
            text_format(
                "%" PRIu64
                " of %s ended abruptly. Lines just after the point of death may be shown as run.",
                abrupt, runs));
    if (live)
        list_add(
            caveats,
            text_format(
                "%" PRIu64
                " of %s %s still going. Lines just after the point reached may be shown as run.",
                live, runs, live == 1 ? "is" : "are"));
    if (cJSON_IsTrue(cJSON_GetObjectItem(summary, "unsound_arcs")))
        list_add(caveats,
                 "The counts of clang's --coverage are uncertain in every function whose call did "
                 "not return, even before that point. "
                 "Use 'profcc-data run', or source-based coverage (-fprofile-continuous alone).");
    add_about(caveats, "Threads or processes may have raced on the counters of ",
              modules_in(summary, "raced_modules"),
              ", so counts may be wrong. Compile all of it with -fprofile-update=atomic.");
}

static void add_about_calls_in_flight(struct list *caveats, const cJSON *summary)
{
    size_t before = caveats->count;
    add_about(caveats, "The counters of ", modules_in(summary, "reset_modules"),
              " were reset. In a function that had been entered by then, counts " MAY_BE_OFF ".");
    if (cJSON_IsTrue(cJSON_GetObjectItem(summary, "live_snapshot")))
        list_add(caveats, "The snapshot is of a running program. In a function that had been "
                          "entered by then, counts " MAY_BE_OFF ".");
    if (caveats->count == before)
        add_about(caveats, "A function was entered before a reset or a snapshot in ",
                  files_that_are(summary, "in_flight"), ", so its counts " MAY_BE_OFF ".");
}

struct list caveats_list(const cJSON *summary)
{
    struct list caveats = {0};
    uint64_t corrected = json_count_of(summary, "corrected_counts");
    int skipped = cJSON_GetArraySize(cJSON_GetObjectItem(summary, "skipped"));
    const cJSON *idle = cJSON_GetObjectItem(summary, "never_ran");
    add_about(&caveats, "Changed since the build, so counts may be on the wrong lines: ",
              files_that_are(summary, "changed"), ".");
    add_about(&caveats,
              "Not found, so --path-map may be needed: ", files_that_are(summary, "missing"), ".");
    for (const cJSON *path = json_first(cJSON_GetObjectItem(summary, "diff"), "unreported"); path;
         path = path->next)
        add_about(&caveats, "Changed, but in none of the data, so the figures leave it out: ",
                  terminal_cell(short_path(path->valuestring), 0), ".");
    add_about_runs(&caveats, summary);
    add_about_calls_in_flight(&caveats, summary);
    if (corrected)
        list_add(&caveats,
                 text_format("%s came out negative, as after a fork or a race, and %s left out.",
                             counted(corrected, "derived count"), corrected == 1 ? "was" : "were"));
    if (json_count_of(idle, "lines"))
        list_add(&caveats,
                 text_format(
                     "The figures leave out %s in %s of code that never ran; --all includes that.",
                     counted(json_count_of(idle, "lines"), "line"),
                     counted(json_count_of(idle, "files"), "file")));
    if (skipped)
        list_add(&caveats, text_format("%s had to be skipped; the warnings say why.",
                                       counted((size_t)skipped, "file")));
    return caveats;
}

void caveats_print(FILE *out, const cJSON *summary)
{
    struct list caveats = caveats_list(summary);
    if (caveats.count)
        fprintf(out, "\n%s\n", list_join(caveats, "\n"));
}
