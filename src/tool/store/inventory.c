#include "tool/store/inventory.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "base/unicode.h"
#include "binary/bytes.h"
#include "binary/kept_programs.h"
#include "format/journal.h"
#include "os/os.h"
#include "tool/source/source_text.h"
#include "tool/store/named_runs.h"
#include "tool/store/saved.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BUILT_NAMES "*.o *.obj *.a *.rlib *.lib *.so *.so.* *.dylib *.dll *.exe"

enum {
    SHORTEST_BUILD_ID = 16, /* digits */
    COARSEST_CLOCK = 2      /* seconds, of any file system */
};

struct find {
    const char *path;
    struct list *kind;
    uint64_t device, inode;
};

struct search {
    struct inventory *inventory;
    struct find *finds;
    size_t count;
    bool is_in_chosen_run;
};

static struct list *kind_by_name(struct inventory *inventory, const char *path)
{
    const char *extension = text_lower(path_extension(path));
    if (text_equal(extension, ".profraw"))
        return &inventory->profiles;
    if (text_matches_any(extension, ".gcda .gcno"))
        return extension[3] == 'd' ? &inventory->gcda_files : &inventory->gcno_files;
    if (text_matches(path_base(path), JOURNAL_PREFIX "*" JOURNAL_SUFFIX))
        return &inventory->journals;
    if (text_equal(path_base(path), RUN_LABEL_NAME))
        return &inventory->run_labels;
    if (strstr(path, KEPT_PROGRAMS_FOLDER "/") && strlen(path_base(path)) >= SHORTEST_BUILD_ID &&
        !path_base(path)[strspn(path_base(path), "0123456789abcdef")])
        return &inventory->kept_programs;
    return text_equal(extension, path_extension(RECORD_NAME)) ? &inventory->records : NULL;
}

static void add_find(struct search *search, const char *path, struct list *kind,
                     struct file_status status)
{
    const struct inventory *inventory = search->inventory;
    bool is_of_build = kind == &inventory->built_files || kind == &inventory->gcno_files;
    if (inventory->options->names.count && !search->is_in_chosen_run && !is_of_build)
        return;
    *ARENA_PUSH(search->finds, search->count) =
        (struct find){path, kind, status.device, status.inode};
}

/* NULL for a link. */
static const char *real_path_within(const char *path, const char *real_parent)
{
    const char *real = file_real_path(path);
    return text_equal(path_folder(real), real_parent) &&
                   text_equal(path_base(real), path_base(path))
               ? real
               : NULL;
}

static bool may_be_wanted(const void *units, const char *name)
{
    return !units || !text_ends(name, ".gcda") ||
           map_get(units, (struct bytes){(const unsigned char *)name,
                                         strlen(name) - strlen("gcda")}) != UNIT_UNWANTED;
}

static void search_folder(struct search *search, const char *folder, const char *real);

/* rustc keeps objects of earlier texts for its incremental builds. */
static bool is_cache(const char *folder)
{
    return text_equal(path_base(folder), ".git") ||
           (text_equal(path_base(folder), "incremental") &&
            file_status(path_join(path_folder(folder), ".fingerprint")).kind == FILE_FOLDER);
}

static void search_subfolder(struct search *search, const char *path, const char *real_parent)
{
    const char *real = real_path_within(path, real_parent);
    if (is_saved_folder(path))
        list_add(&search->inventory->saved_folders, path);
    else if (real && !is_cache(path))
        search_folder(search, path, real);
}

static void search_entries(struct search *search, const char *folder, const char *real)
{
    struct list names;
    struct listed_folders *listed = &search->inventory->listed;
    uint64_t modified = file_status(folder).modified;
    bool is_recent = file_time_is_recent(modified, COARSEST_CLOCK + 1);
    *ARENA_PUSH(listed->items, listed->count) =
        (struct listed_folder){folder, is_recent ? 0 : modified};
    if (!folder_list_chosen(folder, may_be_wanted, search->inventory->options->units, &names)) {
        if (errno != ENOENT)
            inventory_skip(search->inventory, folder, strerror(errno));
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(text_equal(folder, ".") ? "" : folder, names.items[i]);
        struct file_status status = file_status(path);
        struct list *kind = kind_by_name(search->inventory, path);
        if (!kind &&
            (status.executable || text_matches_any(text_lower(names.items[i]), BUILT_NAMES)))
            kind = &search->inventory->built_files;
        /* Whoever has just folded a journal may have written .gcda files that the list lacks. */
        bool was_folded = status.kind == FILE_MISSING && kind == &search->inventory->journals;
        if ((status.kind == FILE_REGULAR && kind) || was_folded)
            add_find(search, path, kind, status);
        else if (status.kind == FILE_FOLDER)
            search_subfolder(search, path, real);
    }
}

static void search_folder(struct search *search, const char *folder, const char *real)
{
    const struct data_options *options = search->inventory->options;
    const char *label = path_join(folder, RUN_LABEL_NAME);
    struct file_status status = options->stops_at_runs || options->names.count
                                    ? file_status(label)
                                    : (struct file_status){0};
    if (status.kind != FILE_REGULAR) {
        search_entries(search, folder, real);
    } else if (options->stops_at_runs) {
        add_find(search, label, &search->inventory->run_labels, status);
    } else if (named_run_read(label) && list_contains(options->names, named_run_read(label))) {
        search->is_in_chosen_run = true;
        search_entries(search, folder, real);
        search->is_in_chosen_run = false;
    }
}

static bool is_tracefile(const char *path)
{
    enum {
        LOOK_BYTES = 4096
    };
    struct bytes file;
    struct bytes line = {0};
    if (text_matches_any(text_lower(path), "*.info *.lcov"))
        return true;
    if (!file_map(path, &file))
        return false;
    struct bytes text =
        unicode_text(bytes_slice(file, 0, file.size < LOOK_BYTES ? file.size : LOOK_BYTES));
    while (text.size && (!line.size || line.data[0] == '#'))
        line = source_text_take_line(&text);
    bool has_tag = bytes_start_with(line, "TN:") || bytes_start_with(line, "SF:");
    file_unmap(file);
    return has_tag;
}

static void search_path(struct search *search, const char *path)
{
    struct inventory *inventory = search->inventory;
    struct file_status status = file_status(path);
    if (status.kind == FILE_MISSING)
        fail("cannot read %s: %s", path, strerror(errno));
    if (status.kind == FILE_OTHER)
        fail("%s is neither a file nor a folder", path);
    if (saved_is_of_kind(path, "merge") && !inventory->options->takes_merged)
        fail("%s is the output of merge, for -fprofile-use; name the data that it was made from",
             path);
    struct list *kind = kind_by_name(inventory, path);
    if (!kind && inventory->options->takes_tracefiles && status.kind == FILE_REGULAR &&
        is_tracefile(path))
        kind = &inventory->tracefiles;
    if (!kind)
        kind = text_ends(path, JOURNAL_SUFFIX) ? &inventory->journals : &inventory->profiles;
    if (status.kind == FILE_FOLDER)
        search_folder(search, path, file_real_path(path));
    else
        add_find(search, path, kind, status);
}

static int compare_finds(const void *left, const void *right)
{
    const struct find *one = left;
    const struct find *other = right;
    if (one->inode != other->inode)
        return one->inode < other->inode ? -1 : 1;
    if (one->device != other->device)
        return one->device < other->device ? -1 : 1;
    return strcmp(one->path, other->path);
}

/* A file that is replaced during the search may hand its inode on, so equal ones are asked again.
 */
static void list_finds(const struct search *search)
{
    if (search->count)
        qsort(search->finds, search->count, sizeof *search->finds, compare_finds);
    for (size_t i = 0; i < search->count; i++) {
        const struct find *find = &search->finds[i];
        if (!i || find->inode != find[-1].inode || !file_is_same(find->path, find[-1].path))
            list_add(find->kind, find->path);
    }
}

struct inventory inventory_take(const struct data_options *options, struct list paths)
{
    struct inventory inventory = {.options = options,
                                  .paths = paths.count ? paths : text_split(".", ' ')};
    struct search search = {.inventory = &inventory};
    for (size_t i = 0; i < inventory.paths.count; i++)
        search_path(&search, inventory.paths.items[i]);
    list_finds(&search);
    list_sort(&inventory.profiles);
    list_sort(&inventory.journals);
    list_sort(&inventory.tracefiles);
    list_sort(&inventory.gcda_files);
    list_sort(&inventory.built_files);
    inventory.has_gcc_data = inventory.gcda_files.count || inventory.journals.count;
    return inventory;
}

static bool has_same_entries(struct listed_folders listed)
{
    for (size_t i = 0; i < listed.count; i++)
        if (!listed.items[i].modified ||
            file_status(listed.items[i].path).modified != listed.items[i].modified)
            return false;
    return listed.count != 0;
}

void inventory_recount(struct inventory *inventory)
{
    if (has_same_entries(inventory->listed))
        return;
    struct inventory again = {.options = inventory->options, .silent = true};
    struct search search = {.inventory = &again};
    for (size_t i = 0; i < inventory->paths.count; i++)
        search_folder(&search, inventory->paths.items[i],
                      file_real_path(inventory->paths.items[i]));
    list_finds(&search);
    list_extend(&inventory->gcda_files, again.gcda_files);
}

/* The way to the nearest folder above the current one in which `run` was started, or NULL. */
static const char *way_up_to_run(void)
{
    const char *here = path_tidy(path_with_slashes(path_absolute(".")));
    for (const char *below = here; strchr(below, '/') && !text_equal(below, "/");
         below = path_folder(below)) {
        const char *output = path_join(path_folder(below), RUN_OUTPUT_NAME);
        if (!text_equal(output, below) && file_status(output).kind == FILE_FOLDER)
            return path_tidy(path_folder(path_relative(here, output)));
    }
    return NULL;
}

void inventory_require_data(const struct inventory *inventory)
{
    if (inventory->profiles.count || inventory->has_gcc_data || inventory->tracefiles.count)
        return;
    bool has_paths = inventory->options->paths.count;
    const char *way = has_paths ? NULL : way_up_to_run();
    if (way)
        fail("found no profiles in the current folder; 'profcc-data run' has put its own in %s, "
             "so give the path %s",
             path_join(way, RUN_OUTPUT_NAME), way);
    fail("found no profiles in %s; run a program that was built with 'profcc "
         "-fprofile-continuous', or name the folder that 'profcc-data check PROGRAM' gives",
         has_paths ? list_join(inventory->paths, ", ") : "the current folder");
}

void inventory_require_usable(const struct inventory *inventory, bool any_good, bool strict)
{
    if (!any_good)
        fail("nothing was written: no profile could be used; the warnings say why");
    if (inventory->skipped.count && strict)
        fail("nothing was written: --strict allows no skipped file, and there %s %zu",
             inventory->skipped.count == 1 ? "is" : "are", inventory->skipped.count);
}

static void leave_out(struct inventory *inventory, struct skipped_file file)
{
    struct skipped *skipped = &inventory->skipped;
    if (skipped->count && text_equal(skipped->items[skipped->count - 1].path, file.path)) {
        skipped->items[skipped->count - 1].is_missing |= file.is_missing;
        return;
    }
    if (!inventory->silent)
        warn("skipped %s: %s", file.path, file.reason);
    file.path = heap_text(file.path);
    file.reason = heap_text(file.reason);
    *HEAP_PUSH(skipped->items, skipped->count) = file;
}

void inventory_skip(struct inventory *inventory, const char *path, const char *reason)
{
    leave_out(inventory, (struct skipped_file){path, reason, true});
}

void inventory_pass_over(struct inventory *inventory, const char *path, const char *reason)
{
    leave_out(inventory, (struct skipped_file){path, reason, false});
}

size_t inventory_missing_count(const struct inventory *inventory)
{
    size_t count = 0;
    for (size_t i = 0; i < inventory->skipped.count; i++)
        count += inventory->skipped.items[i].is_missing;
    return count;
}

const char *reason_with_error(const char *problem, int error)
{
    static struct pcc_text cause;
    pcc_text_cut(&cause, 0);
    if (error)
        pcc_add_error(&cause, error);
    return text_format("%s%s%s", problem, error ? ": " : "", cause.bytes);
}
