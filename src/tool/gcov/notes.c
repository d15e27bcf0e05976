#include "tool/gcov/notes.h"

#include "base/arena.h"
#include "binary/bytes.h"

static uint32_t take_word(struct reader *reader)
{
    struct bytes word = reader_take(reader, 4);
    return word.size ? gcov_word(word.data) : 0;
}

/* gcc 11 gives the length in words. */
static const char *take_string(struct reader *reader, const struct gcov_reader *gcno)
{
    uint64_t length = take_word(reader);
    return bytes_string(
        reader_take(reader, gcov_major(gcno->header.version) < 12 ? 4 * length : length), 0);
}

static struct noted_function read_function(const struct gcov_reader *gcno,
                                           const struct gcov_record *record)
{
    struct reader reader = {{record->data, record->size}, false};
    struct noted_function function = {.identity = take_word(&reader), .body = *gcno};
    bool is_old = gcno->header.version == CLANG_VERSION_OLD;
    function.checksums[0] = take_word(&reader);
    function.checksums[1] = take_word(&reader);
    function.name = take_string(&reader, gcno);
    function.is_made_up = !is_old && take_word(&reader);
    function.file = take_string(&reader, gcno);
    function.first_line = take_word(&reader);
    take_word(&reader);
    function.last_line = take_word(&reader);
    return function;
}

/* clang does not say where a function ends, or says it wrongly. */
static void find_last_line(struct noted_function *function)
{
    struct arena_mark mark = arena_mark();
    struct block_lines lines = notes_lines(function);
    function->last_line = function->first_line;
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].line > function->last_line &&
            text_equal(lines.items[i].file, function->file))
            function->last_line = lines.items[i].line;
    arena_release(mark);
}

struct notes notes_read(struct bytes file)
{
    struct notes notes = {.folder = ""};
    struct gcov_reader gcno;
    if (!pcc_gcov_open(&gcno, GCNO_MAGIC, file.data, file.size))
        return notes;
    notes.version = gcno.header.version;
    notes.stamp = gcno.header.stamp;
    struct reader header = {file, false};
    reader_take(&header, gcov_major(notes.version) < 12 ? 12 : 16);
    if (!gcov_is_clang(notes.version))
        notes.folder = take_string(&header, &gcno);
    const unsigned char *before = gcno.at;
    for (struct gcov_record record; pcc_gcov_next(&gcno, &record); before = gcno.at) {
        if (record.tag != TAG_FUNCTION || !record.data)
            continue;
        if (notes.count)
            notes.functions[notes.count - 1].body.end = before;
        *ARENA_PUSH(notes.functions, notes.count) = read_function(&gcno, &record);
    }
    for (size_t i = 0; i < notes.count && gcov_is_clang(notes.version); i++)
        find_last_line(&notes.functions[i]);
    return notes;
}

/* gcov sorts each run of lines, so its last is the highest. A `for` that ends a block is not. */
static void mark_last(struct block_lines lines, size_t first, bool sorts)
{
    size_t last = first;
    for (size_t i = first; i < lines.count; i++)
        last = !sorts || lines.items[i].line >= lines.items[last].line ? i : last;
    if (last < lines.count)
        lines.items[last].is_last = true;
}

/* A record has its block, and then line numbers, with a 0 and a file's name before each run. */
struct block_lines notes_lines(const struct noted_function *function)
{
    struct block_lines lines = {0};
    struct gcov_reader gcno = function->body;
    for (struct gcov_record record; pcc_gcov_next(&gcno, &record);) {
        if (record.tag != TAG_LINES || !record.data)
            continue;
        struct reader reader = {{record.data, record.size}, false};
        struct block_line line = {.block = take_word(&reader), .file = ""};
        size_t first = lines.count;
        while (reader.rest.size) {
            line.line = take_word(&reader);
            if (line.line) {
                *ARENA_PUSH(lines.items, lines.count) = line;
                continue;
            }
            mark_last(lines, first, !gcov_is_clang(gcno.header.version));
            first = lines.count;
            line.file = take_string(&reader, &gcno);
        }
    }
    return lines;
}
