#include "tool/model/reach.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/bytes.h"
#include "tool/model/patching.h"
#include "tool/source/brackets.h"
#include "tool/source/definitions.h"
#include "tool/source/statements.h"

#include <ctype.h>
#include <string.h>

struct version {
    struct source_lines text;
    struct definitions functions;
    const struct definition *next; /* the first that has not ended before the last edit */
};

/* All that is no comment and no space, but for the line breaks that end directives or lie in
 * literals. */
static struct bytes code_of(const struct source_lines *text, uint64_t start, uint64_t end)
{
    struct buffer code = {0};
    for (uint32_t number = LINE_OF(start); number <= LINE_OF(end) && number <= text->count;
         number++) {
        const struct source_line *line = &text->items[number];
        for (size_t at = 0; at <= line->text.size; at++) {
            if (PLACE_AT(number, at + 1) < start || PLACE_AT(number, at + 1) >= end)
                continue;
            if (at < line->text.size && line->code[at] > ' ')
                buffer_add_char(&code, (char)line->text.data[at]);
            else if (at == line->text.size && line->code[at] == CODE_LITERAL)
                buffer_add_text(&code, "\\n");
            else if (at == line->text.size && line->kind > LINE_CODE)
                buffer_add_char(&code, '\n');
            else if (code.size && code.data[code.size - 1] > ' ')
                buffer_add_char(&code, ' ');
        }
    }
    return buffer_bytes(&code);
}

static struct bytes code_of_side(const struct version *version, const struct edit_side *side)
{
    return code_of(&version->text, PLACE_AT(side->first, 1),
                   PLACE_AT(side->first + side->count, 1));
}

/* An edit that opens or closes a comment changes the lines after it too. */
static bool keeps_meaning_after(const struct version versions[2], const struct edit *edit,
                                const struct edit *next)
{
    uint32_t old = edit->sides[0].first + (uint32_t)edit->sides[0].count;
    uint32_t new = edit->sides[1].first + (uint32_t)edit->sides[1].count;
    for (; old <= versions[0].text.count && new <= versions[1].text.count &&
           (!next || old < next->sides[0].first);
         old++, new ++) {
        const struct source_line *one = &versions[0].text.items[old];
        const struct source_line *other = &versions[1].text.items[new];
        if (one->kind != other->kind || !bytes_equal((struct bytes){one->code, one->text.size},
                                                     (struct bytes){other->code, other->text.size}))
            return false;
    }
    return true;
}

static const struct definition *function_around(struct version *version,
                                                const struct edit_side *side)
{
    const struct definition *end = version->functions.items + version->functions.count;
    uint32_t last = side->count ? side->first + (uint32_t)side->count - 1 : side->first;
    while (version->next < end && LINE_OF(version->next->end) < side->first)
        version->next++;
    const struct definition *function = version->next;
    if (function == end || LINE_OF(function->body) + !side->count > side->first ||
        LINE_OF(function->end) < last)
        return NULL;
    return function;
}

static struct bytes head_of(const struct version *version, const struct definition *function)
{
    return code_of(&version->text, PLACE_AT(LINE_OF(function->start), 1), function->body);
}

static struct bytes tail_of(const struct version *version, const struct definition *function)
{
    return code_of(&version->text, function->end, PLACE_AT(LINE_OF(function->end) + 1, 1));
}

/* The compiler may have run it, for any other function. */
static bool may_run_in_compiler(const struct version *version, const struct definition *function)
{
    struct bytes head = code_of(&version->text, function->head, function->body);
    return function->is_lambda || bytes_hold(head, "constexpr") || bytes_hold(head, "consteval") ||
           (version->text.language == LANGUAGE_RUST &&
            (bytes_hold(head, "const fn") || bytes_hold(head, "const unsafe")));
}

/* Its type then follows from its statements. */
static bool has_deduced_type(const struct version *version, const struct definition *function)
{
    uint64_t place = function->head;
    bool is_deduced = false;
    for (const char *word; *(word = word_take(&version->text, &place, function->start));)
        is_deduced |= text_equal(word, "auto");
    return is_deduced &&
           !bytes_hold(code_of(&version->text, function->start, function->body), "->");
}

/* Rust lets these items act on the whole crate from within a function. */
static bool has_outward_items(const struct version *version, const struct definition *function)
{
    uint64_t place = function->body;
    for (const char *word; version->text.language == LANGUAGE_RUST &&
                           *(word = word_take(&version->text, &place, function->end));)
        if (text_matches_any(word, "impl macro_export no_mangle export_name"))
            return true;
    return false;
}

/* An example in a comment for rustdoc is indented or lies between fences, and is a test. */
static bool touches_example(const struct source_lines *text, const struct edit_side *side)
{
    bool is_in_example = false;
    uint32_t first = side->first;
    while (first > 1 && source_line_kind(text, first - 1) == LINE_EMPTY)
        first--;
    for (uint32_t line = first; line < side->first + side->count && line <= text->count; line++) {
        const char *comment = source_line_comments(text, line);
        bool is_fence = strstr(comment, "```") || strstr(comment, "~~~");
        comment += strspn(comment, " \t");
        bool is_indented = text_starts(comment, "///    ") || text_starts(comment, "//!    ");
        if (line >= side->first && (is_fence || is_in_example || is_indented))
            return true;
        is_in_example ^= is_fence;
    }
    return false;
}

/* As is a macro, which at the start of a statement may write a label or several statements. */
static bool is_capitalised(const char *word)
{
    return isupper((unsigned char)*word) && !strpbrk(word, "abcdefghijklmnopqrstuvwxyz");
}

/* The words that give lines their shape; NULL if one of them reaches past the lines that it is on.
 */
static const char *shape_of(const struct version *version, const struct edit_side *side)
{
    struct buffer shape = {0};
    uint64_t place = PLACE_AT(side->first, 1);
    uint64_t end = PLACE_AT(side->first + side->count, 1);
    for (const char *word, *last = ""; *(word = word_take(&version->text, &place, end));
         last = word) {
        bool is_label = *word == ':' && *last != ':' && character_at(&version->text, place) != ':';
        if (is_label || (is_capitalised(word) && strchr(";{})", *last)) ||
            text_matches_any(word, "static const constexpr typedef using struct class enum catch"))
            return NULL;
        if (text_matches_any(word, "{ } ; if else for while do switch"))
            buffer_add_text(&shape, word);
    }
    return buffer_text(&shape);
}

/* In Rust, a statement that does not run can still decide the types of the others. */
static bool keeps_shape(const struct version versions[2], const struct edit *edit)
{
    if (versions[0].text.language == LANGUAGE_RUST)
        return false;
    const char *shapes[] = {shape_of(&versions[0], &edit->sides[0]),
                            shape_of(&versions[1], &edit->sides[1])};
    unsigned char before = character_before(&versions[0].text, PLACE_AT(edit->sides[0].first, 1));
    if (!shapes[0] || !shapes[1])
        return false;
    bool are_statements = before && strchr(";{}", before);
    for (int side = 0; side < 2; side++)
        are_statements &= *shapes[side] && !shapes[side][strspn(shapes[side], ";")];
    return are_statements || text_equal(shapes[0], shapes[1]);
}

/* The line on which the statement or the condition starts that goes on at the start of `line`. A
 * change to an operator there decides whether its operand runs. */
static uint32_t start_of_expression(const struct source_lines *text, uint32_t line)
{
    uint32_t first = line;
    while (first > 1 && line - first < LONGEST_STATEMENT_LINES &&
           statement_joins(text, first - 1, first))
        first--;
    uint64_t place = PLACE_AT(first, 1);
    for (const char *word; *(word = word_take(text, &place, PLACE_AT(line, 1)));) {
        uint64_t closing =
            text_matches_any(word, "if for while") ? bracket_closing_call(text, place) : 0;
        if (closing > place && LINE_OF(closing) < line)
            place = closing + 1;
        else if (!text_matches_any(word, "else do { }"))
            return LINE_OF(place);
    }
    return line;
}

/* Returns NULL, or why the edit has no place. */
static const char *add_edit(struct reach *reach, struct version versions[2],
                            const struct edit *edit)
{
    struct bytes code[] = {code_of_side(&versions[0], &edit->sides[0]),
                           code_of_side(&versions[1], &edit->sides[1])};
    for (int side = 0; side < 2 && versions[0].text.language == LANGUAGE_RUST; side++)
        if (touches_example(&versions[side].text, &edit->sides[side]))
            return "changes an example in its documentation";
    if (bytes_equal(code[0], code[1]))
        return NULL;
    if (bytes_hold(code[0], "\n") || bytes_hold(code[1], "\n"))
        return "changes a macro or another directive";
    const struct definition *old = function_around(&versions[0], &edit->sides[0]);
    const struct definition *new = function_around(&versions[1], &edit->sides[1]);
    if (!old || !new || !bytes_equal(head_of(&versions[0], old), head_of(&versions[1], new)) ||
        !bytes_equal(tail_of(&versions[0], old), tail_of(&versions[1], new)))
        return "changes a declaration";
    if (may_run_in_compiler(&versions[0], old))
        return "changes a function that the compiler may run";
    if (old->may_lack_counters && *old->name)
        return "changes a function that has no counters";
    if (has_outward_items(&versions[0], old) || has_outward_items(&versions[1], new))
        return "changes a function that declares items for the whole crate";
    if (has_deduced_type(&versions[0], old))
        return "changes a function whose type is deduced";
    struct touch *touch = ARENA_PUSH(reach->touches, reach->count);
    *touch = (struct touch){LINE_OF(old->start), LINE_OF(old->end), NULL, 0};
    for (size_t i = 0, count = keeps_shape(versions, edit) ? edit->sides[0].count : 0; i < count;
         i++)
        if (source_line_kind(&versions[0].text, edit->sides[0].first + (uint32_t)i) == LINE_CODE)
            *ARENA_PUSH(touch->lines, touch->count) = edit->sides[0].first + (uint32_t)i;
    if (touch->count) {
        uint32_t start = start_of_expression(&versions[0].text, touch->lines[0]);
        *ARENA_PUSH(touch->lines, touch->count) = start;
    }
    return NULL;
}

static bool has_lone_return(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '\r' && (i + 1 == text.size || text.data[i + 1] != '\n'))
            return true;
    return false;
}

struct reach reach_of(const char *path, const struct changed_file *change)
{
    struct reach reach = {0};
    struct bytes file;
    struct bytes texts[2];
    struct version versions[2];
    if (!file_read(path, LARGEST_SOURCE, &file) || !patching_versions(file, change, texts) ||
        has_lone_return(file))
        return (struct reach){.problem = "is neither the old version nor the new"};
    for (int side = 0; side < 2; side++) {
        versions[side].text = source_lines_read(texts[side], language_of(path));
        versions[side].functions = definitions_find(&versions[side].text, NULL);
        versions[side].next = versions[side].functions.items;
    }
    reach.old_text = texts[0];
    for (size_t i = 0; i < change->edit_count && !reach.problem; i++) {
        const struct edit *edit = &change->edits[i];
        reach.problem =
            keeps_meaning_after(versions, edit, i + 1 < change->edit_count ? edit + 1 : NULL)
                ? add_edit(&reach, versions, edit)
                : "changes where a comment or a string ends";
    }
    return reach;
}

bool reach_affects(const struct reach *reach, const struct source *ran)
{
    for (const struct touch *touch = reach->touches; touch < reach->touches + reach->count;
         touch++) {
        bool is_affected = !touch->count;
        for (size_t i = 0; i < touch->count; i++) {
            const struct line *line = source_line_at(ran, touch->lines[i]);
            is_affected |= !line || line->count;
        }
        if (is_affected && source_highest_count(ran, touch->function_first, touch->function_last))
            return true;
    }
    return false;
}
