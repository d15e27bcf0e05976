#include "tool/model/changes.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "tool/source/source_lines.h"

#include <string.h>

struct base {
    const char *folder;
    bool strips; /* the names' first folder */
};

static const char *path_of(struct base base, const char *name)
{
    name = path_with_slashes(name);
    if (base.strips && strchr(name, '/'))
        name = strchr(name, '/') + 1;
    return path_tidy(path_with_slashes(file_real_path(path_join(base.folder, name))));
}

static struct base guess_base(const struct coverage *coverage, const struct diff *diff)
{
    const char *root = coverage->selection.root;
    struct base best = {root ? root : path_tidy(path_absolute(".")), diff->has_prefixes};
    size_t most = 0;
    for (const char *folder = best.folder, *below = ""; !text_equal(folder, below);
         below = folder, folder = path_folder(folder)) {
        for (int strips = diff->has_prefixes; strips < 2; strips++) {
            struct base base = {folder, strips};
            struct arena_mark mark = arena_mark();
            size_t found = 0;
            for (size_t i = 0; i < diff->count; i++) {
                const char *path = path_of(base, diff->files[i].name);
                found += map_get(&coverage->by_path, text_bytes(path))
                             ? 2
                             : file_status(path).kind == FILE_REGULAR;
            }
            arena_release(mark);
            if (found > most) {
                best = base;
                most = found;
            }
        }
    }
    return best;
}

static void narrow(struct source *source, const struct changed_file *file)
{
    uint32_t last = 0;
    if (file->is_new && source->lines.count)
        last = source->lines.items[source->lines.count - 1].line;
    if (file->is_new && source->line_count > last)
        last = source->line_count;
    for (size_t i = 0; i < file->count; i++)
        if (file->lines[i] > last)
            last = file->lines[i];
    unsigned char *flags =
        memset(arena_allocate((size_t)last + 1, 1), file->is_new, (size_t)last + 1);
    for (size_t i = 0; i < file->count; i++)
        flags[file->lines[i]] = true;
    source->in_diff = flags;
    source->last_in_diff = last;
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        struct rows rows = source_rows(source, measure);
        for (size_t i = 0; i < rows.count; i++)
            if (!source_is_in_diff(source, *row_line(rows, i)))
                *row_line(rows, i) = 0;
    }
    source_sweep(source);
}

/* A header that only declares things is in no report, and lacks nothing. */
static bool has_function_body(struct bytes text)
{
    bool after_parameters = false;
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == '{' && after_parameters)
            return true;
        after_parameters =
            text.data[at] == ')' || (after_parameters && !strchr(";=#", text.data[at]));
    }
    return false;
}

static bool changes_code(const char *path, const struct changed_file *file)
{
    struct bytes content;
    if (!file_map(path, &content))
        return true;
    struct arena_mark mark = arena_mark();
    struct source_lines text = source_lines_read(content, language_of(path));
    bool has_code = file->is_new;
    for (size_t i = 0; i < file->count; i++)
        has_code |=
            file->lines[i] > text.count || source_line_kind(&text, file->lines[i]) == LINE_CODE;
    if (language_is_certain(path))
        has_code &= has_function_body(lexer_code(content, text.language));
    arena_release(mark);
    file_unmap(content);
    return has_code;
}

void changes_apply(struct coverage *coverage, const struct diff *diff, const char *folder)
{
    struct base base =
        folder ? (struct base){folder, diff->has_prefixes} : guess_base(coverage, diff);
    struct map extensions = {0};
    for (size_t i = 0; i < coverage->count; i++)
        map_add(&extensions, text_bytes(text_lower(path_extension(coverage->sources[i]->path))));
    for (const struct changed_file *file = diff->files; file < diff->files + diff->count; file++) {
        const char *path = path_of(base, file->name);
        const char *extension = text_lower(path_extension(path));
        struct source *source = map_get(&coverage->by_path, text_bytes(path));
        bool is_source = language_is_certain(path) ||
                         (*extension && map_get(&extensions, text_bytes(extension)));
        if (source && !source->is_only_system)
            narrow(source, file);
        else if (is_source && filter_wants(&coverage->selection.filter, path, false) &&
                 changes_code(path, file))
            list_add(&coverage->unreported, path);
    }
    map_free(&extensions);
    size_t kept = 0;
    for (size_t i = 0; i < coverage->count; i++)
        if (coverage->sources[i]->in_diff && coverage->sources[i]->lines.count)
            coverage->sources[kept++] = coverage->sources[i];
    coverage->count = kept;
    coverage->has_diff = true;
}
