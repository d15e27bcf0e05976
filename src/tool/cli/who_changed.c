#include "tool/cli/who_changed.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "binary/md5.h"
#include "tool/cli/change.h"
#include "tool/collect/each_run.h"
#include "tool/collect/outdated.h"
#include "tool/model/foreign.h"
#include "tool/model/reach.h"
#include "tool/store/named_runs.h"
#include "tool/system/terminal.h"

struct touched_source {
    const char *path;
    struct reach reach;
    bool is_built, may_be_anywhere;
    bool is_optional;  /* it selects nothing if no run has it */
    bool is_outside;   /* the diff: some build has another text of it all the same */
    const char *doubt; /* why more runs were taken for it, or NULL */
};

struct choice {
    struct touched_source *sources;
    size_t count;
    struct map paths;  /* of the changed files, as a set */
    struct list names; /* on the heap */
    size_t unreadable_runs;
    bool takes_all;
};

static void take_all(struct choice *choice, const char *path, const char *problem)
{
    if (!choice->takes_all)
        warn("every run is selected, since %s %s", short_path(path), problem);
    choice->takes_all = true;
}

static const char *problem_of(const struct changed_file *file, struct diff_base base,
                              const char *path)
{
    if (!file->name || !file->old_name)
        return file->name ? "is new" : "is removed";
    if (!language_is_certain(path))
        return "is no source of C, C++ or Rust";
    if (file->is_opaque || file->is_link || !file->edit_count)
        return "changes in a way that has no lines";
    return text_equal(path, diff_path(base, file->old_name)) ? NULL : "is renamed";
}

/* What a report leaves out of its figures, as it does tests, can still break a test. */
static bool is_excluded(const struct arguments *arguments, const char *path, bool *is_optional)
{
    *is_optional =
        filter_excludes(&(struct filter){.excludes = arguments->values[OPTION_EXCLUDE]}, path);
    return *is_optional && !(arguments->is_configured[OPTION_EXCLUDE] && language_is_certain(path));
}

static void add_file(struct choice *choice, const struct arguments *arguments,
                     const struct changed_file *file, struct diff_base base)
{
    const char *path = diff_path(base, file->name ? file->name : file->old_name);
    struct touched_source source = {.path = path};
    if (is_excluded(arguments, path, &source.is_optional) ||
        (file->is_new && (!language_is_certain(path) || foreign_is_probe(path))))
        return;
    map_add(&choice->paths, text_bytes(path));
    source.reach.problem = problem_of(file, base, path);
    if (!source.reach.problem)
        source.reach = reach_of(path, file);
    if (source.reach.problem)
        take_all(choice, path, source.reach.problem);
    else if (source.reach.count)
        *ARENA_PUSH(choice->sources, choice->count) = source;
}

/* Once gcc optimises, a function that it has inlined may have no counts. */
static bool is_affected(struct touched_source *source, const struct coverage *run)
{
    const struct source *ran = coverage_at(run, source->path);
    source->is_built |= ran != NULL;
    if (source->is_outside && !(ran && ran->changed))
        return false;
    source->may_be_anywhere |= run->is_optimised && !language_is_compiled_alone(source->path);
    if (ran && run->is_optimised && !ran->changed)
        source->doubt = "has code that gcc may have inlined without counters";
    else if (ran && ran->changed)
        source->doubt = "had another text in the build that ran";
    else
        return ran && reach_affects(&source->reach, ran);
    /* A macro that has changed may have no counts of its own. */
    return ran && (source_highest_count(ran, 1, UINT32_MAX) ||
                   (ran->changed && !language_is_compiled_alone(source->path)));
}

static void judge_run(void *context, const char *name, struct coverage *run, bool lacks_data)
{
    struct choice *choice = context;
    bool is_chosen = lacks_data;
    choice->unreadable_runs += lacks_data;
    for (size_t i = 0; i < choice->count; i++)
        is_chosen |= is_affected(&choice->sources[i], run);
    if (is_chosen)
        *HEAP_PUSH(choice->names.items, choice->names.count) = heap_text(name);
}

/* Runs that are older than the base, as after a pull, may lack calls that lead to the change. */
static void add_outdated(struct choice *choice, const struct arguments *arguments,
                         const struct inventory *data)
{
    struct list paths = outdated_sources(data);
    for (size_t i = 0; i < paths.count; i++) {
        struct touched_source source = {.path = paths.items[i], .is_outside = true};
        if (!is_excluded(arguments, source.path, &source.is_optional) &&
            map_add(&choice->paths, text_bytes(source.path)) &&
            file_read(source.path, LARGEST_SOURCE, &source.reach.old_text))
            *ARENA_PUSH(choice->sources, choice->count) = source;
    }
}

static void judge_runs(struct choice *choice, struct inventory *data)
{
    struct text_cache texts = {0};
    struct map digests = {0};
    struct selection selection = {.path_map = data->options->path_map, .digests = &digests};
    for (const struct touched_source *source = choice->sources;
         source < choice->sources + choice->count; source++) {
        list_add(&selection.only_paths, source->path);
        text_cache_put(&texts, source->path, source->reach.old_text);
        *map_place(&digests, text_bytes(source->path)) =
            (void *)build_digest_of(md5_prefix(source->reach.old_text));
    }
    list_sort(&selection.only_paths);
    each_run_visit(data, (struct run_visit){selection, &texts, judge_run, choice});
    text_cache_free(&texts);
    map_free(&digests);
    if (choice->unreadable_runs)
        warn("%s selected for lack of data that can be read; ask before you rebuild",
             counted(choice->unreadable_runs, "run"));
    for (const struct touched_source *source = choice->sources;
         source < choice->sources + choice->count; source++) {
        if (!source->is_built && !source->is_outside && !source->is_optional)
            take_all(choice, source->path, "is in the data of no run");
        else if (source->may_be_anywhere)
            take_all(choice, source->path,
                     "is a header, and gcc may have inlined its code without counters");
        else if (source->doubt)
            warn("every run of any line of %s is selected, since it %s", short_path(source->path),
                 source->doubt);
    }
}

struct list who_changed(const struct arguments *arguments, struct inventory *data)
{
    struct diff diff = {0};
    struct diff_base base = change_read(arguments, &diff);
    struct choice choice = {0};
    if (!base.folder)
        base = diff_base_guess(&(struct coverage){0}, &diff);
    for (size_t i = 0; i < diff.count && !choice.takes_all; i++)
        add_file(&choice, arguments, &diff.files[i], base);
    if (diff.submodules.count)
        take_all(&choice, diff.submodules.items[0], "is a submodule whose changes are not shown");
    if (choice.count && !choice.takes_all) {
        add_outdated(&choice, arguments, data);
        judge_runs(&choice, data);
    }
    map_free(&choice.paths);
    struct list names = {0};
    for (size_t i = 0; i < data->run_labels.count && choice.takes_all; i++)
        if (named_run_read(data->run_labels.items[i]))
            list_add(&names, named_run_read(data->run_labels.items[i]));
    if (!choice.takes_all)
        list_extend(&names, choice.names);
    list_sort(&names);
    return names;
}
