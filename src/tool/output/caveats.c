#include "tool/output/caveats.h"

#include "tool/model/filter.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

#define MAY_BE_OFF "may be off by one for each call that was under way"

struct list caveats_paths(const struct coverage *coverage, struct list paths)
{
    struct list shown = {0};
    for (size_t i = 0; i < paths.count; i++)
        list_add(&shown, terminal_cell(short_path(coverage_path(coverage, paths.items[i])), 0));
    return shown;
}

static const char *modules_in(struct list paths)
{
    return first_and_others(caveats_paths(&(struct coverage){0}, paths));
}

/* Of each kind, the first and how many more there are; or NULL. */
struct doubtful_sources {
    const char *changed, *missing, *in_flight;
};

static struct doubtful_sources find_doubtful_sources(const struct coverage *coverage)
{
    struct list missing = {0};
    struct list in_flight = {0};
    for (size_t i = 0; i < coverage->count; i++) {
        const struct source *source = coverage->sources[i];
        if (source->missing)
            list_add(&missing, source->path);
        if (source->in_flight)
            list_add(&in_flight, source->path);
    }
    return (struct doubtful_sources){first_and_others(caveats_paths(coverage, coverage->changed)),
                                     first_and_others(caveats_paths(coverage, missing)),
                                     first_and_others(caveats_paths(coverage, in_flight))};
}

static void add_about(struct list *caveats, const char *before, const char *subject,
                      const char *after)
{
    if (subject)
        list_add(caveats, text_format("%s%s%s", before, subject, after));
}

static void add_about_runs(struct list *caveats, const struct coverage *coverage)
{
    uint64_t abrupt = coverage_runs(coverage).abrupt;
    uint64_t uncorrected = coverage_runs(coverage).uncorrected;
    uint64_t live = coverage_runs(coverage).live;
    const char *runs = counted(coverage_runs(coverage).all, "run");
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
    if (coverage->has_unsound_arcs)
        list_add(caveats,
                 "The counts of clang's --coverage are uncertain in every function whose call did "
                 "not return, even before that point. "
                 "Use 'profcc-data run', or source-based coverage (-fprofile-continuous alone).");
    add_about(caveats, "Threads or processes may have raced on the counters of ",
              modules_in(coverage->raced),
              ", so counts may be wrong. Compile all of it with -fprofile-update=atomic, if the "
              "processor allows that.");
}

static void add_about_calls_in_flight(struct list *caveats, const struct coverage *coverage,
                                      const char *sources)
{
    size_t before = caveats->count;
    add_about(caveats, "The counters of ", modules_in(coverage->reset),
              " were reset. In a function that had been entered by then, counts " MAY_BE_OFF ".");
    if (coverage->cut_by_snapshot)
        list_add(caveats, "The snapshot is of a running program. In a function that had been "
                          "entered by then, counts " MAY_BE_OFF ".");
    if (caveats->count == before)
        add_about(caveats, "A function was entered before a reset or a snapshot in ", sources,
                  ", so its counts " MAY_BE_OFF ".");
}

static void add_about_uncertain_lines(struct list *caveats, const struct summary *summary)
{
    static const char *const texts[DOUBT_REASONS] = {
        [DOUBT_UNPLACED] = "calls were left at places that could not be found",
        [DOUBT_RACED] = "counts are derived from counters that may have raced",
        [DOUBT_NO_COUNTERS] = "the compiler gave some code no counters of its own",
        [DOUBT_INLINED] = ("gcc may have inlined functions before counting them, which -O0 or "
                           "-fno-early-inlining prevents"),
        [DOUBT_OPTIMISED] = "gcc has optimised code away before counting it, which -O0 prevents"};
    size_t count = summary->total.uncertain.line_count;
    struct list reasons = {0};
    for (unsigned reason = 0; reason < DOUBT_REASONS; reason++)
        if (summary->doubt_reasons & 1U << reason)
            list_add(&reasons, texts[reason]);
    if (count)
        list_add(caveats, text_format("%s may or may not have run, and %s as missed: %s.",
                                      counted(count, "line"), count == 1 ? "counts" : "count",
                                      list_join(reasons, "; ")));
}

struct list caveats_list(const struct coverage *coverage, const struct summary *summary)
{
    struct list caveats = {0};
    size_t corrected = coverage_wrapped_counts(coverage);
    struct doubtful_sources sources = find_doubtful_sources(coverage);
    struct list unreported = caveats_paths(coverage, coverage->unreported);
    add_about(&caveats,
              "Changed since the build, so counts may be on the wrong lines: ", sources.changed,
              ".");
    add_about(&caveats, "The counts of an earlier build are left out for ",
              first_and_others(caveats_paths(coverage, coverage->leftovers)),
              "; 'profcc-data clean' removes them.");
    add_about(&caveats, "Not found, so --path-map may be needed: ", sources.missing, ".");
    for (size_t i = 0; i < unreported.count; i++)
        add_about(&caveats, "Changed, but in none of the data, so the figures leave it out: ",
                  unreported.items[i], ".");
    add_about(&caveats,
              "Changed, but run by the build and not by tests, so the figures leave it out: ",
              first_and_others(caveats_paths(coverage, coverage->build_tools)), ".");
    for (size_t i = 0; i < coverage->opaque.count; i++)
        add_about(&caveats,
                  "Changed, but the diff does not show which lines, as 'git diff --text "
                  "--submodule=diff' would: ",
                  caveats_paths(coverage, (struct list){coverage->opaque.items + i, 1}).items[0],
                  ".");
    add_about_runs(&caveats, coverage);
    add_about(&caveats, "Exceptions and jumps could not all be followed in ",
              modules_in(coverage->unfollowed),
              ", so lines after a call that one of them left may be shown as run.");
    add_about_uncertain_lines(&caveats, summary);
    add_about_calls_in_flight(&caveats, coverage, sources.in_flight);
    if (corrected)
        list_add(&caveats,
                 text_format("%s came out negative, as after a fork or a race, and %s left out.",
                             counted(corrected, "derived count"), corrected == 1 ? "was" : "were"));
    if (coverage->idle_lines)
        list_add(
            &caveats,
            text_format(
                "The figures leave out %s in %s of code that never ran, because of --only-run.",
                counted(coverage->idle_lines, "line"), counted(coverage->idle_files, "file")));
    if (summary->skipped_files)
        list_add(&caveats, text_format("%s had to be skipped; the warnings say why.",
                                       counted(summary->skipped_files, "file")));
    return caveats;
}

void caveats_print(FILE *out, const struct coverage *coverage, const struct summary *summary)
{
    struct list caveats = caveats_list(coverage, summary);
    if (caveats.count)
        fprintf(out, "\n%s\n", list_join(caveats, "\n"));
}
