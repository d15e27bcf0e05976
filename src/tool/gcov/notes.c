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
    reader_take(&reader, 8); /* two checksums */
    function.name = take_string(&reader, gcno);
    take_word(&reader); /* whether the compiler made it up */
    function.file = take_string(&reader, gcno);
    function.first_line = take_word(&reader);
    take_word(&reader);
    function.last_line = take_word(&reader);
    return function;
}

struct notes notes_read(struct bytes file)
{
    struct notes notes = {.folder = ""};
    struct gcov_reader gcno;
    if (!pcc_gcov_open(&gcno, GCNO_MAGIC, file.data, file.size))
        return notes;
    struct reader header = {file, false};
    reader_take(&header, gcov_major(gcno.header.version) < 12 ? 12 : 16);
    notes.stamp = gcno.header.stamp;
    notes.folder = take_string(&header, &gcno);
    const unsigned char *before = gcno.at;
    for (struct gcov_record record; pcc_gcov_next(&gcno, &record); before = gcno.at) {
        if (record.tag != TAG_FUNCTION || !record.data)
            continue;
        if (notes.count)
            notes.functions[notes.count - 1].body.end = before;
        *ARENA_PUSH(notes.functions, notes.count) = read_function(&gcno, &record);
    }
    return notes;
}

/* gcov sorts each run of lines, so its last is the highest. A `for` that ends a block is not. */
static void mark_last(struct block_lines lines, size_t first)
{
    size_t last = first;
    for (size_t i = first; i < lines.count; i++)
        last = lines.items[i].line >= lines.items[last].line ? i : last;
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
            mark_last(lines, first);
            first = lines.count;
            line.file = take_string(&reader, &gcno);
        }
    }
    return lines;
}
