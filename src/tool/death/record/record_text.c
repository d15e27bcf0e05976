#include "tool/death/record/record_text.h"

#include "base/arena.h"
#include "base/json.h"
#include "base/process.h"
#include "binary/bytes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "profcc deaths "
#define LARGEST_COUNT 1e15

enum {
    RECORD_VERSION = 2,
    LISTED_DEATHS = 100 /* of one group; its calls have all of them */
};

static const char *const format_names[COUNTS_FORMATS] = {"llvm", "gcov"};

bool record_has_magic(struct bytes file)
{
    return bytes_start_with(file, MAGIC);
}

static struct bytes after_magic(struct bytes file)
{
    return bytes_slice(file, strlen(MAGIC), bytes_find(file, "\n") - strlen(MAGIC));
}

static long version_of(struct bytes file)
{
    return strtol(bytes_field(after_magic(file), 0, after_magic(file).size), NULL, 10);
}

struct bytes record_identity(struct bytes file)
{
    struct bytes rest = after_magic(file);
    size_t start = bytes_find(rest, " ") + 1;
    return bytes_slice(rest, start, rest.size - start);
}

bool record_is_current(struct bytes file)
{
    return record_has_magic(file) && version_of(file) == RECORD_VERSION;
}

const char *record_first_line(struct bytes identity)
{
    return text_format(MAGIC "%d %s\n", RECORD_VERSION,
                       identity.size ? bytes_field(identity, 0, identity.size)
                                     : process_unique_name());
}

/* Reads one line into one group. */
struct parser {
    struct record *record;
    struct group *group;
    bool is_damaged;
};

static int64_t signed_number(struct parser *parser, const cJSON *number)
{
    if (cJSON_IsNumber(number) && number->valuedouble > -LARGEST_COUNT &&
        number->valuedouble < LARGEST_COUNT)
        return (int64_t)number->valuedouble;
    parser->is_damaged = true;
    return 0;
}

static int64_t count_of(struct parser *parser, const cJSON *row)
{
    return signed_number(parser, cJSON_GetObjectItemCaseSensitive(row, "count"));
}

static uint32_t word_of(const cJSON *row, const char *key)
{
    return (uint32_t)json_count_of(row, key);
}

static struct function_id function_of(const cJSON *row)
{
    return (struct function_id){word_of(row, "function"), word_of(row, "checksum")};
}

static void parse_death(struct parser *parser, const cJSON *row, int64_t count)
{
    struct listed_death death = {.count = count, .cause = json_text(row, "cause")};
    for (const cJSON *frames = json_first(row, "threads"); frames; frames = frames->next) {
        struct listed_thread thread = {0};
        for (const cJSON *frame = frames->child; frame; frame = frame->next)
            *ARENA_PUSH(thread.frames, thread.count) =
                (struct position){json_text(frame, "function"), json_text(frame, "folder"),
                                  json_text(frame, "name"), word_of(frame, "line"), 0};
        if (thread.count)
            *ARENA_PUSH(death.threads, death.thread_count) = thread;
    }
    if (death.thread_count)
        record_add_death(parser->record, parser->group, death);
}

static void parse_rows(struct parser *parser, const cJSON *line)
{
    for (const cJSON *row = json_first(line, "calls"); row; row = row->next)
        record_add_call(parser->record, parser->group,
                        (struct unfinished_call){count_of(parser, row), json_text(row, "folder"),
                                                 json_text(row, "name"), word_of(row, "line"),
                                                 word_of(row, "column"), json_text(row, "symbol"),
                                                 word_of(row, "running") != 0, function_of(row),
                                                 word_of(row, "block_line")});
    for (const cJSON *row = json_first(line, "repairs"); row; row = row->next)
        record_add_repair(parser->record, parser->group,
                          (struct counter_repair){count_of(parser, row), function_of(row),
                                                  word_of(row, "counter")});
    for (const cJSON *row = json_first(line, "adjustments"); row; row = row->next)
        record_add_adjustment(parser->record, parser->group,
                              (struct adjustment){count_of(parser, row), json_text(row, "symbol"),
                                                  json_text(row, "name"), word_of(row, "line"),
                                                  word_of(row, "branch"),
                                                  word_of(row, "branches")});
    for (const cJSON *row = json_first(line, "deaths"); row; row = row->next)
        parse_death(parser, row, count_of(parser, row));
}

static uint32_t take_field(const char **text)
{
    uint32_t number = (uint32_t)strtoul(*text, NULL, 10);
    *text += strcspn(*text, "\t");
    *text += **text == '\t';
    return number;
}

/* In version 1 a row is a name, which has a kind and fields between tabs, and a count. */
static void parse_first_version_row(struct parser *parser, const char *text, int64_t count)
{
    struct unfinished_call call = {.count = count, .folder = "", .name = "", .symbol = ""};
    struct adjustment adjustment = {.amount = count, .function = "", .file = ""};
    const char *kind = text_field(text, "", "\t");
    const char *rest = text;
    take_field(&rest);
    if (text_equal(kind, "unplaced")) {
        call.symbol = rest;
    } else if (text_matches_any(kind, "call running")) {
        call.is_running = *kind == 'r';
        call.line = take_field(&rest);
        call.column = take_field(&rest);
        call.folder = text_field(rest, "", "\t");
        take_field(&rest);
        call.name = rest;
    } else if (text_equal(kind, "halt")) {
        call.function.identity = take_field(&rest);
        call.function.checksum = take_field(&rest);
        call.block_line = take_field(&rest) + 1;
    } else if (text_equal(kind, "calls")) {
        adjustment.function = rest;
    } else if (text_equal(kind, "line")) {
        adjustment.line = take_field(&rest);
        adjustment.branch = take_field(&rest);
        adjustment.branch_count = take_field(&rest);
        adjustment.file = rest;
    }
    if (*text == '{')
        parse_death(parser, json_parse(text), count);
    else if (text_matches_any(kind, "calls line"))
        record_add_adjustment(parser->record, parser->group, adjustment);
    else
        record_add_call(parser->record, parser->group, call);
}

/* The key has the format, the build and the origin. */
static bool parse_group(struct record *record, const cJSON *line, long version)
{
    struct counts_id id = {.path = json_text(line, "path")};
    const char *key = json_text(line, "key");
    while (id.format < COUNTS_FORMATS && !text_starts(key, format_names[id.format]))
        id.format++;
    uint64_t observed = json_count_of(line, version == 1 ? "explained" : "observed");
    if (id.format == COUNTS_FORMATS || observed > (uint64_t)LARGEST_COUNT)
        return false;
    char *rest;
    id.build = strtoull(key + strlen(format_names[id.format]), &rest, 16);
    id.origin = strtoull(rest, NULL, 16);
    struct parser parser = {record, record_group(record, id), false};
    parser.group->observed += observed;
    if (version > 1)
        parse_rows(&parser, line);
    for (const cJSON *row = json_first(line, "rows"); row && version == 1; row = row->next)
        parse_first_version_row(&parser, row->string ? row->string : "",
                                signed_number(&parser, row));
    return !parser.is_damaged;
}

/* A last line without its line break is still being written, or its writer was killed. */
const char *record_parse(struct record *record, struct bytes file)
{
    long version = record_has_magic(file) ? version_of(file) : 0;
    if (version < 1)
        return "this is not a record of deaths";
    if (version > RECORD_VERSION)
        return text_format("the record has version %ld, which only a later version of profcc reads",
                           version);
    for (size_t length = bytes_find(file, "\n"); length < file.size;) {
        file = bytes_slice(file, length + 1, file.size - length - 1);
        length = bytes_find(file, "\n");
        if (length < file.size &&
            !parse_group(record, json_parse(bytes_field(file, 0, length)), version))
            return "the record is damaged";
    }
    return NULL;
}

/* What is 0 or empty is left out, and so is a list without rows. */
static void put_word(cJSON *row, const char *key, uint32_t word)
{
    if (word)
        json_add_count(row, key, word);
}

static void put_text(cJSON *row, const char *key, const char *text)
{
    if (*text)
        json_add_text(row, key, text);
}

/* A row whose count is 0 is made all the same, but not added. */
static cJSON *put_row(cJSON *line, const char *list, int64_t count)
{
    if (!count)
        return json_object();
    cJSON *rows = cJSON_GetObjectItemCaseSensitive(line, list);
    cJSON *row = json_add_item(rows ? rows : cJSON_AddArrayToObject(line, list));
    cJSON_AddNumberToObject(row, "count", (double)count);
    return row;
}

static void put_function(cJSON *row, struct function_id function)
{
    put_word(row, "function", function.identity);
    put_word(row, "checksum", function.checksum);
}

static void print_call(cJSON *line, const struct unfinished_call *call)
{
    cJSON *row = put_row(line, "calls", call->count);
    put_text(row, "folder", call->folder);
    put_text(row, "name", call->name);
    put_word(row, "line", call->line);
    put_word(row, "column", call->column);
    put_text(row, "symbol", call->symbol);
    put_word(row, "running", call->is_running);
    put_function(row, call->function);
    put_word(row, "block_line", call->block_line);
}

static void print_repair(cJSON *line, const struct counter_repair *repair)
{
    cJSON *row = put_row(line, "repairs", repair->amount);
    put_function(row, repair->function);
    put_word(row, "counter", repair->counter);
}

static void print_adjustment(cJSON *line, const struct adjustment *adjustment)
{
    cJSON *row = put_row(line, "adjustments", adjustment->amount);
    put_text(row, "symbol", adjustment->function);
    put_text(row, "name", adjustment->file);
    put_word(row, "line", adjustment->line);
    put_word(row, "branch", adjustment->branch);
    put_word(row, "branches", adjustment->branch_count);
}

static void print_death(cJSON *line, const struct listed_death *death)
{
    cJSON *row = put_row(line, "deaths", death->count);
    put_text(row, "cause", death->cause);
    cJSON *threads = cJSON_AddArrayToObject(row, "threads");
    for (const struct listed_thread *thread = death->threads;
         thread < death->threads + death->thread_count; thread++) {
        cJSON *frames = cJSON_CreateArray();
        cJSON_AddItemToArray(threads, frames);
        for (size_t i = 0; i < thread->count; i++) {
            cJSON *frame = json_add_item(frames);
            put_text(frame, "function", thread->frames[i].function);
            put_text(frame, "folder", thread->frames[i].folder);
            put_text(frame, "name", thread->frames[i].name);
            put_word(frame, "line", thread->frames[i].line);
        }
    }
}

static const char *print_group(const struct group *group)
{
    cJSON *line = json_object();
    json_add_text(line, "key",
                  text_format("%s %" PRIx64 " %" PRIx64, format_names[group->id.format],
                              group->id.build, group->id.origin));
    json_add_text(line, "path", group->id.path);
    json_add_count(line, "observed", group->observed);
    for (size_t i = 0; i < group->call_count; i++)
        print_call(line, &group->calls[i]);
    for (size_t i = 0; i < group->repair_count; i++)
        print_repair(line, &group->repairs[i]);
    for (size_t i = 0; i < group->adjustment_count; i++)
        print_adjustment(line, &group->adjustments[i]);
    size_t listed = 0;
    for (int wants_crashes = 1; wants_crashes >= 0; wants_crashes--) {
        for (size_t i = 0; i < group->death_count && listed < LISTED_DEATHS; i++) {
            if (text_starts(group->deaths[i].cause, "SIG") == wants_crashes) {
                print_death(line, &group->deaths[i]);
                listed++;
            }
        }
    }
    return cJSON_PrintUnformatted(line);
}

struct bytes record_print(const struct record *record)
{
    struct buffer text = {0};
    for (size_t i = 0; i < record->count; i++)
        buffer_add_format(&text, "%s\n", print_group(record->groups[i]));
    return buffer_bytes(&text);
}
