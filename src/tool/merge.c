#include "tool/verbs.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "format/profraw.h"
#include "tool/counts.h"
#include "tool/helpers.h"
#include "tool/indexing.h"
#include "tool/journals.h"
#include "tool/output.h"
#include "tool/terminal.h"
#include "tool/units.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 255,
    PROGRESS_STEP = 500
};

static void require_enough(const struct inventory *data, bool any_good)
{
    if (!any_good)
        fail("nothing was written: no profile could be used; the warnings say why");
    if (data->skipped.count && argument(data->arguments, OPTION_STRICT))
        fail("nothing was written: --strict allows no skipped file, and there %s %zu",
             data->skipped.count == 1 ? "is" : "are", data->skipped.count);
}

static void require_one_kind(struct modules modules)
{
    for (size_t i = 1; i < modules.count; i++) {
        const struct module *first = &modules.items[0];
        if ((first->sample.version ^ modules.items[i].sample.version) & PROFRAW_PGO)
            fail("%s and %s cannot be merged: one is from -fprofile-generate and the other from "
                 "-fprofile-instr-generate; name the files of one kind",
                 first->pieces[0].path, modules.items[i].pieces[0].path);
    }
}

static int compare_origins(const void *left, const void *right)
{
    return strcmp(((const struct input *)left)->origin, ((const struct input *)right)->origin);
}

/* Each llvm-profdata reads one raw format, but the indexed profiles of all before it. */
static const char *index_profiles(struct inventory *data, struct modules modules)
{
    const char *profdata = NULL;
    struct list parts = {0};
    for (int format = PROFRAW_OLDEST; format <= PROFRAW_NEWEST; format++) {
        struct inputs inputs = {0};
        int major = 0;
        for (struct module *module = modules.items; module < modules.items + modules.count;
             module++) {
            if (module->sample.format != format)
                continue;
            indexing_add_module(&inputs, module);
            major = module->major && (!major || module->major < major) ? module->major : major;
        }
        if (!inputs.count)
            continue;
        qsort(inputs.items, inputs.count, sizeof *inputs.items, compare_origins);
        profdata = helper_for_clang("llvm-profdata", format, major);
        const char *part = indexing_merge(data, profdata, inputs);
        if (part)
            list_add(&parts, part);
    }
    return indexing_join(profdata, parts);
}

static const char *merge_llvm(struct inventory *data, const char *output)
{
    if (file_status(output).kind == FILE_FOLDER || !*path_base(output))
        output = path_join(output, "default.profdata");
    struct bytes content;
    if (file_map(output, &content) && content.size && !bytes_start_with(content, "\xfflprofi"))
        fail("%s is not a merged profile, so merge will not overwrite it; give -o another name",
             output);
    struct modules modules = modules_read(data, data->profiles);
    require_one_kind(modules);
    const char *sum = index_profiles(data, modules);
    require_enough(data, sum != NULL);
    if (!file_map(sum, &content))
        fail("cannot read what llvm-profdata wrote: %s", strerror(errno));
    output_publish(output, content);
    return output;
}

static bool has_sibling(const char *path, const char *extension)
{
    int stem = (int)(strlen(path) - strlen(path_extension(path)));
    return file_status(text_format("%.*s%s", stem, path, extension)).kind == FILE_REGULAR;
}

/* What may be the .gcda's path as compiled in: its own, or if a named folder was a GCOV_PREFIX, the
 * rest below that. Unless the object shows which, both count, since gcc ignores a spare name. */
static struct list built_paths(const struct inventory *data, const char *path)
{
    struct list paths = {0};
    const char *base = path_base(path);
    bool in_place = has_sibling(path, ".o") || has_sibling(path, ".gcno");
    list_add(&paths, *base == '#' ? list_join(text_split(base, '#'), "/") : path);
    for (size_t i = 0; i < data->paths.count && !in_place; i++) {
        const char *rest = text_after(path, file_real_path(data->paths.items[i]));
        if (!rest || *rest != '/')
            continue;
        if (output_is_own_folder(data->paths.items[i])) {
            bool is_second_name = rest + 1 == base;
            paths.items[0] = rest;
            return (struct list){paths.items, !is_second_name};
        }
        if (*base != '#' && rest + 1 != base && !list_contains(paths, rest))
            list_add(&paths, rest);
    }
    return paths;
}

/* In the folder of -fprofile-use=DIR, gcc looks for an object's whole path: as it is if the command
 * gave it so, and otherwise with "#" for each slash. Both are written. */
static void add_unit(struct inventory *data, const char *folder, const struct unit *unit)
{
    struct list paths = built_paths(data, unit->path);
    for (size_t i = 0; i < paths.count; i++) {
        const char *mapped = arguments_map_path(data->arguments, paths.items[i]);
        const char *built = mapped ? path_absolute(mapped) : paths.items[i];
        const char *mangled = list_join(text_split(built, '/'), "#");
        struct unit sum = {.path = text_format("%s/%s", folder, built)};
        if (unit_read_file(&sum) || !counts_add(&sum.counts, unit->counts)) {
            inventory_skip(data, unit->path, "it is of another build than the others of its name");
            continue;
        }
        output_write(sum.path, sum.counts);
        if (strlen(mangled) <= LONGEST_NAME)
            output_write(path_join(folder, mangled), sum.counts);
    }
}

static const char *merge_gcov(struct inventory *data, const char *output)
{
    struct units units = units_read(data);
    const char *folder = output_start_folder(output, "merge");
    for (size_t i = 0; i < units.count; i++) {
        struct unit *unit = &units.items[i];
        add_unit(data, folder, unit);
        if (units.count >= PROGRESS_STEP && (i % PROGRESS_STEP == 0 || i + 1 == units.count))
            terminal_progress("Merging counts", i + 1, units.count);
    }
    require_enough(data, units.count != 0);
    output_publish_folder(output);
    return output;
}

int verb_merge(const struct arguments *arguments)
{
    struct inventory data = inventory_take_data(arguments);
    inventory_require_data(&data);
    struct list found = {0};
    list_extend(&found, data.counts);
    list_extend(&found, data.journals);
    if (data.profiles.count && found.count)
        fail("%s is clang's and %s is gcc's, and no compiler takes both; name the files of one",
             data.profiles.items[0], found.items[0]);
    list_extend(&found, data.profiles);
    journals_recover(&data, false);
    const char *output = argument(arguments, OPTION_OUTPUT);
    output = data.profiles.count ? merge_llvm(&data, output) : merge_gcov(&data, output);

    size_t merged = found.count > data.skipped.count ? found.count - data.skipped.count : 0;
    if (!argument(arguments, OPTION_JSON)) {
        printf("Merged %s, skipped %zu. Build with -fprofile-use=%s\n", counted(merged, "file"),
               data.skipped.count, output);
        return 0;
    }
    cJSON *document = json_document();
    json_add_text(document, "output", output);
    json_add_count(document, "merged", merged);
    inventory_add_skipped(&data, document);
    json_print(document);
    return 0;
}
