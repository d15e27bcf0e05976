#include "tool/model/changes.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/model/foreign.h"
#include "tool/source/definitions.h"
#include "tool/source/statements.h"
#include "tool/source/text_cache.h"

#include <string.h>

struct narrowing {
    struct coverage *coverage;
    struct map extensions; /* of the report's sources */
    struct map paths;      /* of the changed files */
};

static bool is_in_function(const struct source *source, const uint32_t *ends, uint32_t line)
{
    size_t count = rows_position(ROWS(source->functions), line + 1);
    return count && (ends[count - 1] >= line || !source->functions.items[count - 1].end_line);
}

/* clang starts such a function at its brace, even if it has initialisers. */
static bool precedes_unused(const struct source *source, uint32_t line)
{
    size_t next = rows_position(ROWS(source->functions), line);
    return next < source->functions.count && source->functions.items[next].is_unused;
}

/* A compiler may count a long statement on only some of its lines. Of the nearest before and after,
 * the one that ran less stands for the others. */
static const struct line *line_of_statement(const struct source *source,
                                            const struct source_lines *text, uint32_t number)
{
    struct lines lines = source->lines;
    size_t at = rows_position(ROWS(lines), number);
    const struct line *before = at ? &lines.items[at - 1] : NULL;
    const struct line *after = at < lines.count ? &lines.items[at] : NULL;
    if (before && !statement_joins(text, before->line, number))
        before = NULL;
    if (after && !statement_joins(text, number, after->line))
        after = NULL;
    return !before || (after && after->count < before->count) ? after : before;
}

static void add_statements(const struct source *source, unsigned char *flags,
                           const struct changed_file *file)
{
    struct text_cache texts = {0};
    const struct source_lines *text = text_cache_lines(&texts, source->path);
    uint32_t *ends = arena_allocate(source->functions.count, sizeof *ends);
    for (size_t i = 0; i < source->functions.count; i++)
        ends[i] = i && ends[i - 1] > source->functions.items[i].end_line
                      ? ends[i - 1]
                      : source->functions.items[i].end_line;
    for (size_t i = 0; i < file->count && text->language != LANGUAGE_OTHER; i++) {
        uint32_t number = file->lines[i];
        if (number > text->count || text->items[number].kind != LINE_CODE ||
            source_line_at(source, number) ||
            !(is_in_function(source, ends, number) || precedes_unused(source, number)) ||
            !code_has_operand(text->items[number].code, text->items[number].text.size))
            continue;
        const struct line *line = line_of_statement(source, text, number);
        if (line)
            flags[line->line] = true;
    }
    text_cache_free(&texts);
}

/* A source may be in the diff under several names. */
static void mark_changes(struct source *source, const struct changed_file *file)
{
    uint32_t last = source->last_in_diff;
    if (source->lines.count && source->lines.items[source->lines.count - 1].line > last)
        last = source->lines.items[source->lines.count - 1].line;
    if (source->line_count > last)
        last = source->line_count;
    for (size_t i = 0; i < file->count; i++)
        if (file->lines[i] > last)
            last = file->lines[i];
    unsigned char *flags =
        memset(arena_allocate((size_t)last + 1, 1), file->is_new, (size_t)last + 1);
    if (source->in_diff && !file->is_new)
        memcpy(flags, source->in_diff, (size_t)source->last_in_diff + 1);
    for (size_t i = 0; i < file->count; i++)
        flags[file->lines[i]] = true;
    add_statements(source, flags, file);
    source->in_diff = flags;
    source->last_in_diff = last;
}

static void narrow(struct source *source)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        struct rows rows = source_rows(source, measure);
        for (size_t i = 0; i < rows.count; i++) {
            uint32_t own = measure == MEASURE_CONDITIONS ? source->conditions.items[i].own_line : 0;
            if (!source_is_in_diff(source, own ? own : *row_line(rows, i)))
                *row_line(rows, i) = 0;
        }
    }
    source_sweep(source);
}

/* No test could run a declaration. */
static bool changes_code(const char *path, const struct changed_file *file)
{
    struct bytes content;
    if (!file_map(path, &content))
        return file_status(path).kind != FILE_FOLDER;
    struct arena_mark mark = arena_mark();
    struct source_lines text = source_lines_read(content, language_of(path));
    struct definitions bodies = definitions_find(&text, NULL);
    bool has_code = file->is_new && (bodies.count || !language_is_certain(path));
    const struct definition *body = bodies.items;
    for (size_t i = 0; i < file->count; i++) {
        uint32_t line = file->lines[i];
        while (body < bodies.items + bodies.count && LINE_OF(body->end) < line)
            body++;
        bool is_in_body = body < bodies.items + bodies.count && LINE_OF(body->start) <= line;
        has_code |= line > text.count || (source_line_kind(&text, line) == LINE_CODE &&
                                          (is_in_body || !language_is_certain(path)));
    }
    arena_release(mark);
    file_unmap(content);
    return has_code;
}

static bool is_wanted_source(const struct narrowing *narrowing, const char *path)
{
    const char *extension = text_lower(path_extension(path));
    return (language_is_certain(path) ||
            (*extension && map_get(&narrowing->extensions, text_bytes(extension)))) &&
           filter_wants(&narrowing->coverage->selection.filter, path, false);
}

static bool has_source_below(const struct coverage *coverage, const char *folder)
{
    const char *start = path_join(folder, "");
    for (size_t i = 0; i < coverage->count; i++)
        if (text_starts(coverage->sources[i]->path, start))
            return true;
    return false;
}

static void add_file(struct narrowing *narrowing, const struct changed_file *file, const char *path)
{
    struct coverage *coverage = narrowing->coverage;
    struct source *source = coverage_at(coverage, path);
    if (source && source->is_only_system)
        source = NULL;
    map_add(&narrowing->paths, text_bytes(path));
    if (file->is_opaque) {
        if (source || (is_wanted_source(narrowing, path) && !foreign_is_build_tool(path)) ||
            (file_status(path).kind == FILE_FOLDER && has_source_below(coverage, path)))
            list_add(&coverage->opaque, path);
    } else if (source) {
        mark_changes(source, file);
    } else if ((file->count || file->is_new) && is_wanted_source(narrowing, path) &&
               changes_code(path, file)) {
        list_add(foreign_is_build_tool(path) ? &coverage->build_tools : &coverage->unreported,
                 path);
    }
}

void changes_apply(struct coverage *coverage, const struct diff *diff, struct diff_base base)
{
    struct narrowing narrowing = {.coverage = coverage};
    for (size_t i = 0; i < coverage->count; i++)
        map_add(&narrowing.extensions,
                text_bytes(text_lower(path_extension(coverage->sources[i]->path))));
    for (const struct changed_file *file = diff->files; file < diff->files + diff->count; file++)
        if (file->name && !file->is_link && !(file->is_new && diff_names_link(base, file->name)))
            add_file(&narrowing, file, diff_path(base, file->name));
    for (size_t i = 0; i < diff->submodules.count; i++)
        add_file(&narrowing, &(struct changed_file){.is_opaque = true},
                 diff_path((struct diff_base){.folder = base.folder}, diff->submodules.items[i]));
    struct list changed = {0};
    for (size_t i = 0; i < coverage->changed.count; i++)
        if (map_get(&narrowing.paths, text_bytes(coverage->changed.items[i])))
            list_add(&changed, coverage->changed.items[i]);
    coverage->changed = changed;
    map_free(&narrowing.extensions);
    map_free(&narrowing.paths);
    size_t kept = 0;
    for (size_t i = 0; i < coverage->count; i++) {
        if (coverage->sources[i]->in_diff)
            narrow(coverage->sources[i]);
        if (coverage->sources[i]->in_diff && coverage->sources[i]->lines.count)
            coverage->sources[kept++] = coverage->sources[i];
    }
    coverage->count = kept;
    coverage->has_diff = true;
}
