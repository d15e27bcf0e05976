#include "tool/cli/gate.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/cli/verbs.h"
#include "tool/model/unfinished.h"
#include "tool/output/caveats.h"
#include "tool/source/lexer.h"
#include "tool/system/terminal.h"

static const struct threshold {
    enum data_option option;
    enum measure measure;
    const char *noun, *plural;
    const char *source; /* of the figure */
} thresholds[] = {
    {OPTION_FAIL_UNDER, MEASURE_LINES, "line", "lines", NULL},
    {OPTION_FAIL_UNDER_BRANCHES, MEASURE_BRANCHES, "branch", "branches",
     "rustc counts them only with -Zcoverage-options=branch, so use --fail-under-regions with "
     "stable "
     "Rust, and lcov writes them only with --branch-coverage"},
    {OPTION_FAIL_UNDER_FUNCTIONS, MEASURE_FUNCTIONS, "function", "functions",
     "have the tool that wrote the LCOV file list them"},
    {OPTION_FAIL_UNDER_REGIONS, MEASURE_REGIONS, "region", "regions",
     "they are in the profiles of rustc and of clang's source-based coverage, and not in gcov's "
     "files or in LCOV"},
};

static bool has_threshold(const struct arguments *arguments)
{
    return arguments_repeat(arguments, "--fail-under*").count != 0;
}

static const char *name_of(const char *path)
{
    return terminal_cell(short_path(path), 0);
}

/* A source may well have no branch, but then none of Rust has, for lack of the option. */
static struct list sources_without(const struct coverage *coverage, enum measure measure)
{
    struct list lacking = {0};
    bool rust_has_some = false;
    for (size_t i = 0; i < coverage->count; i++)
        rust_has_some |= text_ends(coverage->sources[i]->path, ".rs") &&
                         source_rows(coverage->sources[i], measure).count;
    for (size_t i = 0; i < coverage->count; i++) {
        const struct source *source = coverage->sources[i];
        if (source->measures && !(source->measures & 1U << measure) &&
            !(rust_has_some && text_ends(source->path, ".rs")))
            list_add(&lacking, name_of(source->path));
    }
    return lacking;
}

void gate_prepare(const struct arguments *arguments, struct coverage *coverage)
{
    for (const struct threshold *one = thresholds; one < thresholds + COUNT_OF(thresholds); one++) {
        struct list lacking = {0};
        if (one->source && argument_number(arguments, one->option, 0) > 0)
            lacking = sources_without(coverage, one->measure);
        bool is_partial = lacking.count < coverage->count;
        if (lacking.count && !(is_partial && argument(arguments, OPTION_ALLOW_SKIPPED)))
            fail("%s cannot be judged, since the data has no %s for %s: %s%s",
                 option_name(one->option), one->plural, first_and_others(lacking), one->source,
                 is_partial ? "; --allow-skipped judges by the other sources" : "");
    }
    if (has_threshold(arguments))
        unfinished_bound(coverage);
}

/* Where there is nothing to cover, nothing is missed. */
static bool is_under(struct tally tally, double least)
{
    return tally.total && 100.0 * (double)tally.covered / (double)tally.total < least;
}

/* `subject` is what the tally is of, and the sources are those that it adds up. */
static bool misses(const struct coverage *coverage, struct source *const *sources, size_t count,
                   const struct threshold *threshold, const char *subject, double least)
{
    struct tally tally = tally_of(sources, count, threshold->measure);
    if (is_under(tally, least)) {
        warn("%s coverage%s is under %g%%", threshold->noun, subject, least);
        return true;
    }
    size_t unproved = 0;
    for (size_t i = 0; i < count; i++)
        unproved += unfinished_count(coverage, sources[i], threshold->measure);
    tally.covered -= unproved;
    if (!is_under(tally, least))
        return false;
    bool has_death = coverage_runs(coverage).uncorrected != 0;
    warn(
        "%s coverage%s is not proved to reach %g%%: %s, and its unfinished calls could account for "
        "%zu of the covered %s; %s",
        threshold->noun, subject, least,
        has_death ? "a run ended at a place that is not known" : "a run is still going", unproved,
        threshold->plural,
        has_death ? "run the tests under 'profcc-data run', which sees that place, and keep "
                    "its " RECORD_NAME
                  : "wait for it to end");
    return true;
}

static bool misses_thresholds(const struct arguments *arguments, const struct coverage *coverage)
{
    bool has_missed = false;
    for (const struct threshold *one = thresholds; one < thresholds + COUNT_OF(thresholds); one++)
        if (argument(arguments, one->option))
            has_missed |= misses(coverage, coverage->sources, coverage->count, one, "",
                                 argument_number(arguments, one->option, 0));
    for (size_t i = 0; i < coverage->count && argument(arguments, OPTION_FAIL_UNDER_FILE); i++)
        has_missed |= misses(
            coverage, coverage->sources + i, 1, thresholds,
            text_format(" of %s", name_of(coverage_path(coverage, coverage->sources[i]->path))),
            argument_number(arguments, OPTION_FAIL_UNDER_FILE, 0));
    return has_missed;
}

static bool lacks(const struct coverage *coverage, struct list paths, const char *before,
                  const char *after)
{
    if (paths.count)
        warn("the threshold cannot be met while %s%s%s", before,
             first_and_others(caveats_paths(coverage, paths)), after);
    return paths.count != 0;
}

static const char *cure_for_changed(const struct coverage *coverage)
{
    const struct source *first =
        coverage->changed.count ? coverage_at(coverage, coverage->changed.items[0]) : NULL;
    return first && first->versions.earlier_build
               ? text_format("; build and test again, or remove %s if that is built no more",
                             name_of(first->versions.earlier_build))
               : "; build and test again";
}

/* The unused functions of C and C++ are known only from their text. Where most sources are there,
 * the others are those of a generator or of its #line. */
static struct list moved_sources(const struct coverage *coverage)
{
    struct list paths = {0};
    size_t found = 0;
    for (size_t i = 0; i < coverage->count; i++) {
        const struct source *source = coverage->sources[i];
        found += !source->missing;
        if (source->missing && source->is_compiled && language_of(source->path) == LANGUAGE_C &&
            language_is_certain(source->path) &&
            file_status(path_folder(source->path)).kind == FILE_MISSING)
            list_add(&paths, source->path);
    }
    return paths.count > found ? paths : (struct list){0};
}

int gate_judge(const struct arguments *arguments, const struct coverage *coverage,
               const struct inventory *data)
{
    size_t missing = inventory_missing_count(data);
    if (data->skipped.count && argument(arguments, OPTION_STRICT))
        fail("--strict allows no skipped file, and there %s %zu",
             data->skipped.count == 1 ? "is" : "are", data->skipped.count);
    bool fails = misses_thresholds(arguments, coverage);
    if (!has_threshold(arguments) || argument(arguments, OPTION_ALLOW_SKIPPED))
        return fails ? STATUS_NO : 0;
    if (missing && !fails)
        warn("the threshold cannot be met while the data of %s is missing; --allow-skipped lets it "
             "pass",
             counted(missing, "file"));
    fails |= lacks(coverage, coverage->changed, "no build has the present text of ",
                   cure_for_changed(coverage));
    fails |= lacks(coverage, moved_sources(coverage), "there is no text of ",
                   "; give --path-map if the sources have moved, or --allow-skipped");
    fails |= lacks(coverage, coverage->unreported, "no data has ",
                   ", which the diff changes; build and run it, or --exclude it");
    fails |= lacks(coverage, coverage->opaque, "the diff hides the changed lines of ",
                   "; use --diff-base, or make it with 'git diff --text --submodule=diff'");
    return fails || missing ? STATUS_NO : 0;
}
