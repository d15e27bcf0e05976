#include "tool/gcov/answer.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "format/hash.h"
#include "tool/gcov/amendments.h"
#include "tool/gcov/system_headers.h"
#include "tool/model/demangle.h"

#include <stdlib.h>

struct function {
    struct item item;
    bool only_deletes;
};

/* One file of the answer. */
struct entry {
    struct source *source;
    uint64_t compiler;
    const char *name;
    const struct map *amendments;
    struct map functions; /* by name */
};

static struct function *function_of(const struct entry *entry, const cJSON *line)
{
    return map_get(&entry->functions, text_bytes(json_text(line, "function_name")));
}

/* gcc gives both ends of a function that a macro defines the place where the macro is used. */
static struct item read_function(const struct entry *entry, const cJSON *function)
{
    struct item item = {.line = (uint32_t)json_count_of(function, "start_line"),
                        .column = (uint32_t)json_count_of(function, "start_column"),
                        .end_line = (uint32_t)json_count_of(function, "end_line"),
                        .key = entry->compiler,
                        .name = json_text(function, "name"),
                        .count = json_count_of(function, "execution_count")};
    if (item.end_line == item.line && json_count_of(function, "end_column") <= item.column)
        item.traits = TRAIT_IN_MACRO;
    return item;
}

/* A deleting destructor calls another variant and then frees the object, so to add it in would
 * count each deletion twice. But where the other has been inlined into it, it has counts of its
 * own. */
static void find_deleting(const struct entry *entry, const cJSON *file)
{
    for (const cJSON *each = json_first(file, "functions"); each; each = each->next) {
        char *name = text_format("%s", json_text(each, "name"));
        struct function *function = map_get(&entry->functions, text_bytes(name));
        uint64_t calls = 0;
        if (!text_matches(name, "_Z*D0Ev"))
            continue;
        for (char *variant = name + text_bytes(name).size - 3; ++*variant <= '2';) {
            const struct function *other = map_get(&entry->functions, text_bytes(name));
            calls += other ? other->item.count : 0;
            function->only_deletes |= other && calls >= function->item.count;
        }
    }
    for (const cJSON *line = json_first(file, "lines"); line; line = line->next) {
        struct function *function = function_of(entry, line);
        uint64_t number = json_count_of(line, "line_number");
        if (function && number > function->item.line && number < function->item.end_line)
            function->only_deletes = false;
    }
}

static bool is_throw(const cJSON *branch)
{
    return branch && cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(branch, "throw"));
}

/* A call that may throw has two branches: one for the exception, and beside it one for the return.
 */
static size_t mark_throws(const cJSON *first, struct item *items)
{
    size_t throws = 0;
    size_t at = 0;
    for (const cJSON *branch = first; branch; branch = branch->next, at++) {
        if (!is_throw(branch))
            continue;
        bool follows_return = at && !items[at - 1].traits;
        items[at].traits = TRAIT_THROWS;
        if (follows_return || (branch->next && !is_throw(branch->next)))
            items[follows_return ? at - 1 : at + 1].traits = TRAIT_THROWS;
    }
    for (size_t i = 0; i < at; i++)
        throws += items[i].traits != 0;
    return throws;
}

static uint64_t hash_name(uint64_t hash, const char *name)
{
    struct bytes definition = text_bytes(demangle_definition(name));
    return hash_bytes(hash, definition.data, definition.size);
}

/* A line's branches have only their order to go by. So those of two instances are the same if they
 * are from one gcc, in one function, and just as many. */
static void add_branches(const struct entry *entry, const cJSON *line,
                         const struct function *function)
{
    size_t count = (size_t)cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(line, "branches"));
    struct item *items = arena_allocate(count, sizeof *items);
    size_t throws = mark_throws(json_first(line, "branches"), items);
    uint64_t owner =
        hash_number(entry->compiler,
                    function ? (uint64_t)function->item.line << 32 | function->item.column : 0);
    if (function && function->item.traits)
        owner = hash_name(owner, function->item.name);
    uint16_t indexes[2] = {0};
    const cJSON *branch = json_first(line, "branches");
    for (struct item *item = items; item < items + count; item++, branch = branch->next) {
        bool for_throws = item->traits;
        item->line = (uint32_t)json_count_of(line, "line_number");
        struct amendment which = {entry->name, item->line, (uint32_t)(item - items),
                                  (uint32_t)count, 0};
        item->count =
            amendment_apply(entry->amendments, &which, NULL, cJSON_GetObjectItem(branch, "count"));
        item->key = (uint64_t)for_throws << 63 |
                    hash_number(owner, for_throws ? throws : count - throws) >> 1;
        item->index = indexes[for_throws]++;
        source_add(entry->source, ITEM_BRANCH, *item);
    }
}

static void add_file(struct entry *entry, const cJSON *file)
{
    for (const cJSON *each = json_first(file, "functions"); each; each = each->next) {
        struct function *function = arena_allocate(1, sizeof *function);
        function->item = read_function(entry, each);
        *map_place(&entry->functions, text_bytes(function->item.name)) = function;
    }
    find_deleting(entry, file);
    for (const cJSON *each = json_first(file, "functions"); each; each = each->next) {
        const struct function *function =
            map_get(&entry->functions, text_bytes(json_text(each, "name")));
        struct item item = read_function(entry, each);
        item.count = amendment_apply(entry->amendments, &(struct amendment){0}, item.name,
                                     cJSON_GetObjectItem(each, "execution_count"));
        if (!function->only_deletes)
            source_add(entry->source, ITEM_FUNCTION, item);
        entry->source->in_flight |= !item.count && json_count_of(each, "blocks_executed");
    }
    for (const cJSON *line = json_first(file, "lines"); line; line = line->next) {
        const struct function *function = function_of(entry, line);
        if (function && function->only_deletes)
            continue;
        struct item item = {.line = (uint32_t)json_count_of(line, "line_number")};
        item.count = amendment_apply(entry->amendments,
                                     &(struct amendment){.file = entry->name, .line = item.line},
                                     NULL, cJSON_GetObjectItem(line, "count"));
        source_add(entry->source, ITEM_LINE, item);
        add_branches(entry, line, function);
    }
    map_free(&entry->functions);
}

bool answer_add(struct coverage *coverage, const char *text, const char *gcno,
                const struct map *amendments)
{
    const cJSON *answer = json_parse(text);
    if (!answer)
        fail("gcov did not give JSON for %s", gcno);
    struct origin origin = {json_text(answer, "current_working_directory"), "", gcno,
                            file_status(gcno).modified, OWN_SOURCE};
    struct list marked = system_headers_marked(gcno);
    uint64_t compiler = (uint64_t)strtol(json_text(answer, "gcc_version"), NULL, 10);
    bool has_main = false;
    for (const cJSON *file = json_first(answer, "files"); file; file = file->next) {
        origin.name = json_text(file, "file");
        origin.kind = system_headers_judge(origin.name, marked);
        struct entry entry = {.source = coverage_source(coverage, &origin),
                              .compiler = compiler,
                              .name = origin.name,
                              .amendments = amendments};
        if (entry.source)
            add_file(&entry, file);
        for (const cJSON *function = json_first(file, "functions"); function;
             function = function->next)
            has_main |= text_equal(json_text(function, "name"), "main");
    }
    return has_main;
}
