#include "tool/model/functions.h"

#include "base/arena.h"
#include "base/heap.h"
#include "tool/model/demangle.h"
#include "tool/source/brackets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_HEAD_LINES = 30
};

/* The instances of one function form a tree, whose root is the one that stands for them. */
struct instance {
    struct function *function;
    struct instance *parent;
    const char *label;
};

static struct instance *root_of(struct instance *instance)
{
    while (instance->parent) {
        if (instance->parent->parent)
            instance->parent = instance->parent->parent;
        instance = instance->parent;
    }
    return instance;
}

/* The root is the first compiled one, so that a function keeps its name from report to report. */
static void join(struct instance *one, struct instance *other)
{
    one = root_of(one);
    other = root_of(other);
    int order = order_of(one->function->is_unused, other->function->is_unused);
    if (one != other && (order ? order < 0 : one < other))
        other->parent = one;
    else if (one != other)
        one->parent = other;
}

static int compare_labels(const void *left, const void *right)
{
    const struct instance *one = *(struct instance *const *)left;
    const struct instance *other = *(struct instance *const *)right;
    int order = strcmp(one->label, other->label);
    return order ? order : (one > other) - (one < other);
}

/* Joins those of one label whose lines overlap. */
static void join_by_label(struct instance *instances, size_t count)
{
    struct instance **sorted = (struct instance **)arena_allocate(count, sizeof(struct instance *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &instances[i];
    array_sort((void *)sorted, count, sizeof(struct instance *), compare_labels);
    for (size_t i = 1; i < count; i++) {
        const struct function *earlier = sorted[i - 1]->function;
        if (text_equal(sorted[i - 1]->label, sorted[i]->label) &&
            (sorted[i]->function->line <= earlier->end_line || !earlier->end_line ||
             !sorted[i]->function->end_line))
            join(sorted[i - 1], sorted[i]);
    }
}

/* clang starts a function at its brace, but at the name of a macro that it cannot see into. */
static bool starts_at_macro(const struct function *function, const struct source_lines *text)
{
    unsigned char first = character_at(text, PLACE_AT(function->line, function->column));
    return text->language == LANGUAGE_C && first > ' ' && first != '{';
}

static bool is_in_macro(const struct function *function, const struct source_lines *text)
{
    return function->in_macro == IN_MACRO ||
           (function->in_macro == IN_MACRO_IF_DEFINED_THERE &&
            (!text->known || source_line_kind(text, function->line) == LINE_DEFINITION));
}

/* One compiler starts all instances of a definition at one place. */
static void join_by_place(struct instance *instances, size_t count, const struct source_lines *text)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct function *function = instances[first].function;
        while (end < count && instances[end].function->line == function->line &&
               instances[end].function->column == function->column &&
               instances[end].function->producer == function->producer)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++)
            instances[i].label =
                is_in_macro(function, text) ||
                        (function->producer == PRODUCER_CLANG && starts_at_macro(function, text))
                    ? demangle_definition(instances[i].function->name)
                    : "";
        if (end - first > 1)
            join_by_label(instances + first, end - first);
    }
}

static bool closes_one_block(const struct source_lines *text, uint32_t line)
{
    const char *brace = strchr(source_line_code(text, line), '}');
    return brace && !strchr(brace + 1, '}');
}

/* clang starts a constructor at its initialisers, and an unused copy of it at its brace. */
static void join_by_end(struct instance *instances, size_t count, const struct source_lines *text)
{
    struct map compiled = {0};
    for (struct instance *instance = instances; instance < instances + count; instance++) {
        const struct function *function = instance->function;
        if (function->producer != PRODUCER_CLANG || text->language != LANGUAGE_C ||
            is_in_macro(function, text))
            continue;
        void **earlier = map_place(&compiled, KEY_OF(function->end_line));
        if (!function->is_unused)
            *earlier = instance;
        else if (*earlier && function->line < function->end_line &&
                 closes_one_block(text, function->end_line))
            join(*earlier, instance);
    }
    map_free(&compiled);
}

static bool only_closes(const struct source_lines *text, uint32_t line)
{
    const char *code = source_line_code(text, line);
    return line <= text->count && !code[strspn(code, " \t});,")];
}

/* Such a function may lie within one that ran, as the method of a local class does. */
static void add_unused_lines(const struct source *source, const struct function *function,
                             const struct source_lines *text, struct source *added)
{
    bool in_macro = is_in_macro(function, text);
    for (uint32_t number = function->line; number <= function->end_line; number++) {
        struct line *known = source_line_at(source, number);
        enum line_kind kind = source_line_kind(text, number);
        if (known && !in_macro && number > function->line &&
            (number < function->end_line || only_closes(text, number)))
            known->count = 0;
        else if (!known && (kind == LINE_CODE || (in_macro && kind == LINE_DEFINITION)))
            source_add_line(added, (struct line){.line = number});
    }
}

static void add_lines_of_unused(struct source *source, const struct source_lines *text)
{
    struct source added = {0};
    for (size_t i = 0; i < source->functions.count; i++)
        if (source->functions.items[i].is_unused)
            add_unused_lines(source, &source->functions.items[i], text, &added);
    for (size_t i = 0; i < added.lines.count; i++)
        source_add_line(source, added.lines.items[i]);
    source_empty(&added);
    source_settle(source);
}

/* Consumers know a function by its name. Two of one name come from the arms of an #if. */
static void make_names_differ(struct functions functions)
{
    struct map names = {0};
    for (struct function *function = functions.items; function < functions.items + functions.count;
         function++) {
        while (!map_add(&names, text_bytes(function->name))) {
            const char *longer = text_format("%s.%" PRIu32, function->name, function->line);
            free((void *)function->name);
            function->name = heap_text(longer);
        }
    }
    map_free(&names);
}

/* Whether the declaration that leads up to the body has that word. */
static bool is_consteval(const struct function *function, const struct source_lines *text)
{
    for (uint32_t line = function->line; line && function->line - line < LONGEST_HEAD_LINES;
         line--) {
        const char *code = source_line_code(text, line);
        size_t end = strlen(code);
        if (line == function->line && function->column - 1 < end)
            end = function->column - 1;
        size_t start = end;
        while (start && !strchr(";{}", code[start - 1]))
            start--;
        uint64_t place = PLACE_AT(line, start + 1);
        for (const char *word; *(word = word_take(text, &place, PLACE_AT(line, end + 1)));)
            if (text_equal(word, "consteval"))
                return true;
        if (start)
            break;
    }
    return false;
}

/* Such a function exists only in the compiler. */
static void drop_consteval(struct source *source, const struct source_lines *text)
{
    for (size_t i = 0; i < source->functions.count && text->language == LANGUAGE_C; i++)
        if (source->functions.items[i].is_unused && is_consteval(&source->functions.items[i], text))
            source->functions.items[i].line = 0;
    source_sweep(source);
}

static void add_instance(struct function *root, const struct function *function)
{
    if (!function->is_unused && demangle_template(function->name))
        *HEAP_PUSH(root->instances, root->instance_count) =
            (struct instance_count){heap_text(function->name), function->count};
}

static int compare_instances(const void *left, const void *right)
{
    return strcmp(((const struct instance_count *)left)->name,
                  ((const struct instance_count *)right)->name);
}

/* The variants of a constructor or a destructor are one instance. */
static void settle_instances(struct function *function)
{
    struct map places = {0};
    size_t kept = 0;
    array_sort(function->instances, function->instance_count, sizeof *function->instances,
               compare_instances);
    for (size_t i = 0; i < function->instance_count; i++) {
        struct instance_count instance = function->instances[i];
        size_t at = map_index(&places, text_bytes(demangle(instance.name)), kept);
        if (at == kept) {
            function->instances[kept++] = instance;
        } else {
            function->instances[at].count += instance.count;
            free((void *)instance.name);
        }
    }
    map_free(&places);
    function->instance_count = kept;
}

void functions_unify(struct source *source, const struct source_lines *text)
{
    struct functions *functions = &source->functions;
    drop_consteval(source, text);
    if (!functions->count)
        return;
    struct instance *instances = arena_allocate(functions->count, sizeof *instances);
    for (size_t i = 0; i < functions->count; i++)
        instances[i] = (struct instance){&functions->items[i], NULL, functions->items[i].name};
    join_by_label(instances, functions->count); /* compilers disagree about the first line */
    join_by_place(instances, functions->count, text);
    join_by_end(instances, functions->count, text);
    for (size_t i = 0; i < functions->count; i++)
        add_instance(root_of(&instances[i])->function, instances[i].function);
    for (struct instance *instance = instances; instance < instances + functions->count;
         instance++) {
        settle_instances(instance->function);
        if (instance->parent) {
            root_of(instance)->function->count += instance->function->count;
            instance->function->line = 0;
        }
    }
    source_sweep(source);
    make_names_differ(*functions);
    add_lines_of_unused(source, text);
}

const char *function_title(const struct function *function)
{
    return function->instance_count ? demangle_template(function->instances->name)
                                    : demangle(function->name);
}

const char *function_symbol(const struct function *function)
{
    for (size_t i = 0; i < function->instance_count && function->instance_count > 1; i++)
        if (function->instances[i].count)
            return function->instances[i].name;
    return function->name;
}
