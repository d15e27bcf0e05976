#include "binary/gcno.h"

#include "base/arena.h"
#include "binary/bytes.h"

enum {
    CLANG_END_BYTES = 8 /* of zeros; gcc's files have no end mark */
};

/* The content of a record or of the header. */
struct fields {
    const struct gcov_reader *gcno;
    struct reader reader;
};

static uint32_t take_word(struct fields *fields)
{
    struct bytes word = reader_take(&fields->reader, 4);
    return word.size ? gcov_reader_word(fields->gcno, word.data) : 0;
}

/* gcc 11 gives the length in words. */
static const char *take_string(struct fields *fields)
{
    uint64_t length = take_word(fields);
    return bytes_string(reader_take(&fields->reader, gcov_major(fields->gcno->header.version) < 12
                                                         ? 4 * length
                                                         : length),
                        0);
}

static bool read_function(const struct gcov_reader *gcno, const struct gcov_record *record,
                          struct noted_function *function)
{
    struct fields fields = {gcno, {{record->data, record->size}, false}};
    bool is_old = gcno->header.version == CLANG_VERSION_OLD;
    *function = (struct noted_function){.identity = take_word(&fields), .body = *gcno};
    function->checksums[0] = take_word(&fields);
    function->checksums[1] = take_word(&fields);
    function->name = take_string(&fields);
    function->is_made_up = !is_old && take_word(&fields);
    function->file = take_string(&fields);
    function->first_line = take_word(&fields);
    if (!gcov_is_clang(gcno->header.version)) {
        function->first_column = take_word(&fields);
        function->last_line = take_word(&fields);
        function->last_column = take_word(&fields);
    }
    return !fields.reader.overrun;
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

/* A function's lines come last, so a file that is cut between two records shows by their lack. */
static bool read_functions(struct gcov_reader *gcno, struct notes *notes)
{
    bool is_clang = gcov_is_clang(notes->version);
    bool lacks_lines = false;
    const unsigned char *before = gcno->at;
    for (struct gcov_record record; pcc_gcov_next(gcno, &record); before = gcno->at) {
        if (!record.data || (!notes->count && record.tag != TAG_FUNCTION))
            return false;
        if (record.tag == TAG_LINES)
            lacks_lines = false;
        if (record.tag != TAG_FUNCTION)
            continue;
        if (notes->count)
            notes->functions[notes->count - 1].body.end = before;
        struct noted_function *function = ARENA_PUSH(notes->functions, notes->count);
        if (!read_function(gcno, &record, function))
            return false;
        lacks_lines = !is_clang && !function->is_made_up && function->first_line;
    }
    return !gcno->damaged && !lacks_lines && gcno->end - before == (is_clang ? CLANG_END_BYTES : 0);
}

const char *gcov_version_problem(uint32_t version)
{
    int major = gcov_major(version);
    if (major < 1 || major > UINT8_MAX)
        return "the file is not in the format of " KNOWN_GCCS ", or in clang's";
    return text_format("the file is in the format of gcc %d, and profcc reads those of " KNOWN_GCCS
                       "; use that gcc's gcov%s",
                       major, major > GCC_NEWEST ? ", or a later profcc" : "");
}

const char *notes_folder(struct bytes file)
{
    struct gcov_reader gcno;
    if (!pcc_gcov_open(&gcno, GCNO_MAGIC, file.data, file.size) ||
        gcov_is_clang(gcno.header.version))
        return "";
    struct fields header = {&gcno, {file, false}};
    reader_take(&header.reader, gcov_major(gcno.header.version) < 12 ? 12 : 16);
    return take_string(&header);
}

const char *notes_read(struct bytes file, struct notes *notes)
{
    struct gcov_reader gcno;
    *notes = (struct notes){.folder = ""};
    if (!source_list_take(&file, &notes->sources))
        return NOTES_DAMAGED;
    if (!bytes_start_with(file, "oncg") && !bytes_start_with(file, "gcno"))
        return file.size < 4 ? NOTES_DAMAGED : "this is not a .gcno file";
    if (!pcc_gcov_open(&gcno, GCNO_MAGIC, file.data, file.size))
        return file.size < 8 || gcov_is_known(gcno.header.version)
                   ? NOTES_DAMAGED
                   : gcov_version_problem(gcno.header.version);
    notes->version = gcno.header.version;
    notes->stamp = gcno.header.stamp;
    notes->folder = notes_folder(file);
    if (!read_functions(&gcno, notes)) {
        notes->count = 0;
        return NOTES_DAMAGED;
    }
    for (size_t i = 0; i < notes->count && gcov_is_clang(notes->version); i++)
        find_last_line(&notes->functions[i]);
    return NULL;
}

/* Both files have their functions in one order. A .gcda lacks those that gcc has optimised away,
 * and has an empty record for each that the linker took from another unit. */
const char *notes_find_counters(struct notes *notes, struct bytes counts)
{
    struct gcov_reader gcda;
    struct noted_function *function = NULL;
    size_t next = 0;
    size_t listed = 0;
    pcc_gcov_open(&gcda, GCDA_MAGIC, counts.data, counts.size);
    for (struct gcov_record record; pcc_gcov_next(&gcda, &record);) {
        if (record.tag == gcov_counters_tag(KIND_ARCS) && function)
            function->arcs = record;
        if (record.tag == gcov_counters_tag(KIND_CONDITIONS) && function)
            function->conditions = record;
        if (record.tag != TAG_FUNCTION)
            continue;
        listed++;
        function = NULL;
        if (record.size < 12 || !record.data)
            continue;
        while (next < notes->count && notes->functions[next].identity != gcov_word(record.data))
            next++;
        if (next == notes->count)
            return "it has a function that its .gcno lacks, so that is cut short or of another "
                   "build";
        function = &notes->functions[next++];
        if (function->checksums[0] != gcov_word(record.data + 4) ||
            function->checksums[1] != gcov_word(record.data + 8))
            return NOTES_STALE;
    }
    if (listed > notes->count)
        return "it has more functions than its .gcno, so that is cut short or of another build";
    return listed < notes->count && gcov_is_clang(notes->version) ? NOTES_STALE : NULL;
}

struct noted_decisions notes_decisions(const struct noted_function *function)
{
    enum {
        MOST_CONDITIONS = 64
    };
    struct noted_decisions decisions = {0};
    struct gcov_reader gcno = function->body;
    for (struct gcov_record record; pcc_gcov_next(&gcno, &record);) {
        struct fields fields = {&gcno, {{record.data, record.size}, false}};
        while (record.tag == TAG_CONDITIONS && record.data && fields.reader.rest.size) {
            size_t first = 2 * decisions.count;
            struct noted_decision *decision = ARENA_PUSH(decisions.items, decisions.count);
            decision->block = take_word(&fields);
            decision->condition_count = take_word(&fields);
            if (decision->condition_count > MOST_CONDITIONS)
                decision->condition_count = 0;
            if (function->conditions.size / 8 < first + 2)
                continue;
            decision->if_true = gcov_counter(&function->conditions, first);
            decision->if_false = gcov_counter(&function->conditions, first + 1);
        }
    }
    return decisions;
}

/* gcov sorts each run of lines, so its last is the highest. A `for` that ends a block is not. */
static void mark_last(struct block_lines lines, size_t first, bool sorts)
{
    size_t last = first;
    for (size_t i = first; i < lines.count; i++)
        if (!sorts || lines.items[i].line >= lines.items[last].line)
            last = i;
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
        struct fields fields = {&gcno, {{record.data, record.size}, false}};
        struct block_line line = {.block = take_word(&fields), .file = ""};
        size_t first = lines.count;
        while (fields.reader.rest.size) {
            line.line = take_word(&fields);
            if (line.line) {
                *ARENA_PUSH(lines.items, lines.count) = line;
                continue;
            }
            mark_last(lines, first, !gcov_is_clang(gcno.header.version));
            first = lines.count;
            line.file = take_string(&fields);
        }
    }
    return lines;
}
