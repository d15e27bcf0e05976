#include "tool/source/definitions.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "tool/source/brackets.h"

#include <ctype.h>
#include <string.h>

#define NO_FUNCTION_NAMES                                                                          \
    "__attribute__ __declspec alignas _Alignas asm __asm__ catch decltype explicit for if "        \
    "noexcept _Pragma requires sizeof switch throw typeof __typeof__ while"
#define PLAIN_ATTRIBUTES                                                                           \
    "allow clippy cold deny deprecated derive diagnostic doc expect export_name forbid inline "    \
    "link_section must_use no_mangle rustfmt target_feature track_caller unsafe warn"
#define CONDITIONAL_WORDS                                                                          \
    "cfg cfg_attr coverage bench automatically_derived *test* kani rustversion"
#define UNCOUNTED_WORDS "consteval __device__ __global__ *naked* *no_profile_instrument_function*"

struct scanner {
    const struct source_lines *text;
    const bool *is_skipped;
    uint32_t line;
    size_t column; /* from 0 */
};

/* What Rust's attributes have said of an item, and so of all within it. */
struct attributes {
    bool has_macro, is_conditional;
};

/* What has been seen of a declaration, outside its brackets. */
struct head {
    struct definition function; /* its name is NULL until parameters have followed one */
    const char *last;
    uint64_t first_place, last_place;
    const char *named; /* the last word outside all angle brackets */
    uint64_t named_place;
    struct attributes attributes;
    int angles;
    bool is_scope, is_data, is_enum, has_colon, is_operator;
};

static bool is_in_word(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte >= 0x80;
}

/* The next character of code, which is not taken; 0 at the end. */
static unsigned char peek(struct scanner *scanner)
{
    for (; scanner->line <= scanner->text->count; scanner->line++, scanner->column = 0) {
        const struct source_line *line = &scanner->text->items[scanner->line];
        if (line->kind != LINE_CODE || (scanner->is_skipped && scanner->is_skipped[scanner->line]))
            continue;
        for (; scanner->column < line->text.size; scanner->column++)
            if (line->code[scanner->column] > ' ')
                return line->code[scanner->column];
    }
    return 0;
}

static uint64_t place_of(const struct scanner *scanner)
{
    return PLACE_AT(scanner->line, scanner->column + 1);
}

/* A word, "::", "->" or one other character. Call after peek. */
static const char *take_token(struct scanner *scanner)
{
    const struct source_line *line = &scanner->text->items[scanner->line];
    const char *start = (const char *)line->code + scanner->column;
    size_t rest = line->text.size - scanner->column;
    size_t length = 1;
    while (length < rest && is_in_word((unsigned char)*start) &&
           is_in_word((unsigned char)start[length]))
        length++;
    if (rest > 1 && (memcmp(start, "::", 2) == 0 || memcmp(start, "->", 2) == 0))
        length = 2;
    scanner->column += length;
    return text_copy(start, length);
}

/* Takes all up to the end of the bracket that has just been taken, and returns its place or 0. */
static uint64_t skip_bracket(struct scanner *scanner, unsigned char open, unsigned char close)
{
    size_t depth = 1;
    for (unsigned char byte; (byte = peek(scanner)); scanner->column++) {
        depth += (size_t)(byte == open) - (byte == close);
        if (!depth) {
            scanner->column++;
            return place_of(scanner) - 1;
        }
    }
    return 0;
}

static bool may_name_function(const char *word)
{
    bool is_macro = strlen(word) > 1;
    for (const char *at = word; *at; at++)
        is_macro &= !islower((unsigned char)*at);
    return is_in_word((unsigned char)*word) && !is_macro &&
           !text_matches_any(word, NO_FUNCTION_NAMES);
}

/* A specialisation has arguments between its name and its parameters. */
static void take_parentheses(struct scanner *scanner, struct head *head)
{
    bool has_arguments = *head->last == '>' && head->named && !head->is_operator;
    const char *name = has_arguments ? head->named : head->last;
    bool is_declarator = peek(scanner) == '*' || peek(scanner) == '&';
    if (!head->function.name && !head->angles && !head->has_colon && !is_declarator &&
        scanner->text->language == LANGUAGE_C && (head->is_operator || may_name_function(name))) {
        head->function.name = head->is_operator ? "operator" : name;
        head->function.start = has_arguments ? head->named_place : head->last_place;
    }
    head->is_operator = false;
    struct scanner inside = *scanner;
    uint64_t end = skip_bracket(scanner, '(', ')');
    while (text_equal(head->last, "__attribute__") && peek(&inside) && place_of(&inside) < end)
        head->function.may_lack_counters |= text_matches_any(take_token(&inside), UNCOUNTED_WORDS);
}

static void take_square_brackets(struct scanner *scanner, struct head *head)
{
    struct scanner inside = *scanner;
    uint64_t end = skip_bracket(scanner, '[', ']');
    if (*head->last == '=' && head->named && !head->angles && !head->function.name)
        head->function =
            (struct definition){.name = head->named, .start = head->named_place, .is_lambda = true};
    if (*head->last != '#' || !peek(&inside))
        return;
    const char *word = take_token(&inside);
    bool is_macro = !text_matches_any(word, PLAIN_ATTRIBUTES);
    head->attributes.has_macro |= is_macro;
    for (; is_macro && *word != '(';
         word = peek(&inside) && place_of(&inside) < end ? take_token(&inside) : "(")
        head->attributes.is_conditional |= text_matches_any(word, CONDITIONAL_WORDS);
}

static void read_c_token(struct head *head, const char *token, uint64_t place)
{
    if (head->is_operator)
        return;
    if (*token == '<' && is_in_word((unsigned char)*head->last))
        head->angles++;
    else if (*token == '>' && head->angles)
        head->angles--;
    if (head->angles)
        return;
    head->is_operator = text_equal(token, "operator");
    head->is_data |= *token == '=';
    head->is_enum |= text_equal(token, "enum");
    head->has_colon |= text_equal(token, ":");
    if (!is_in_word((unsigned char)*token))
        return;
    head->named = token;
    head->named_place = place;
    head->function.may_lack_counters |= text_matches_any(token, UNCOUNTED_WORDS);
    if (text_matches_any(token, "class struct union namespace extern") &&
        !text_equal(head->last, "->")) {
        head->is_scope = true;
        head->function.name = NULL;
    }
}

static void read_rust_token(struct head *head, const char *token, uint64_t place)
{
    head->is_scope |= text_matches_any(token, "impl mod trait");
    if (text_equal(head->last, "fn") && is_in_word((unsigned char)*token) && !head->function.name)
        head->function = (struct definition){.name = token, .start = place};
}

/* Such a brace belongs to a member's initialiser, or to a requirement. */
static bool goes_on_after_brace(const struct head *head, bool follows_requirement)
{
    return follows_requirement ||
           (head->function.name && head->has_colon && !strchr(")}.", *head->last));
}

/* Returns whether the declaration has ended. */
static bool take_brace(struct scanner *scanner, const struct head *head, bool follows_requirement,
                       struct definitions *found)
{
    struct definition function = head->function;
    function.head = head->first_place;
    function.body = place_of(scanner) - 1;
    function.end = skip_bracket(scanner, '{', '}');
    function.is_rewritten = head->attributes.has_macro && !head->attributes.is_conditional;
    if (function.is_lambda && function.end && peek(scanner) == ';')
        *ARENA_PUSH(found->items, found->count) = function;
    if (head->is_data || (head->is_enum && !function.name) ||
        goes_on_after_brace(head, follows_requirement))
        return false;
    if (!function.name && *head->last == ')' && scanner->text->language == LANGUAGE_C)
        function = (struct definition){"",
                                       function.head,
                                       head->last_place,
                                       function.body,
                                       function.end,
                                       .may_lack_counters = true};
    if (function.name && function.end)
        *ARENA_PUSH(found->items, found->count) = function;
    return true;
}

/* Takes one declaration, with all that it holds. */
static void take_declaration(struct scanner *scanner, struct definitions *found)
{
    struct head head = {.last = ""};
    struct attributes *scopes = NULL;
    size_t depth = 0;
    bool follows_requirement = false;
    while (peek(scanner)) {
        uint64_t place = place_of(scanner);
        const char *token = take_token(scanner);
        if (!head.first_place)
            head.first_place = place;
        bool has_ended = *token == ';' || *token == '}' ||
                         (text_equal(token, ":") &&
                          text_matches_any(head.last, "public protected private slots signals"));
        if (*token == '}' && depth)
            depth--;
        if (*token == '(') {
            take_parentheses(scanner, &head);
            token = ")";
        } else if (*token == '[') {
            take_square_brackets(scanner, &head);
        } else if (*token == '{' && !head.function.name && head.is_scope && !head.is_data &&
                   !head.is_enum) {
            *ARENA_PUSH(scopes, depth) = head.attributes;
            has_ended = true;
            follows_requirement = false;
        } else if (*token == '{') {
            has_ended = take_brace(scanner, &head, follows_requirement, found);
            follows_requirement = false;
            token = "}";
        } else if (scanner->text->language == LANGUAGE_RUST) {
            read_rust_token(&head, token, place);
        } else {
            follows_requirement |=
                text_equal(token, "requires") && text_matches_any(head.last, "requires & |");
            read_c_token(&head, token, place);
        }
        head.last = token;
        head.last_place = place;
        if (has_ended && !depth)
            return;
        if (has_ended)
            head = (struct head){.last = "", .attributes = scopes[depth - 1]};
    }
}

struct definitions definitions_find(const struct source_lines *text, const bool *is_skipped)
{
    struct scanner scanner = {text, is_skipped, 1, 0};
    struct definitions found = {0};
    while (text->language != LANGUAGE_OTHER && peek(&scanner))
        take_declaration(&scanner, &found);
    return found;
}

static const char *next_token(struct scanner *scanner)
{
    return peek(scanner) ? take_token(scanner) : "";
}

static bool starts_class(struct scanner scanner)
{
    if (!text_matches_any(next_token(&scanner), "class struct union"))
        return false;
    const char *token = next_token(&scanner);
    if (is_in_word((unsigned char)*token))
        token = next_token(&scanner);
    return text_matches_any(token, "{ : final");
}

struct definitions definitions_find_methods(const struct source_lines *text, const bool *is_skipped,
                                            uint32_t line, uint32_t *last)
{
    struct scanner scanner = {text, is_skipped, line, 0};
    struct definitions found = {0};
    struct bytes code = {text->items[line].code, text->items[line].text.size};
    if ((bytes_hold(code, "class") || bytes_hold(code, "struct") || bytes_hold(code, "union")) &&
        starts_class(scanner)) {
        take_declaration(&scanner, &found);
        *last = scanner.line;
    }
    return found;
}

bool definitions_find_lambda(const struct source_lines *text, uint32_t line,
                             struct definition *lambda)
{
    struct bytes code = {text->items[line].code, text->items[line].text.size};
    size_t at = bytes_find(code, "[");
    size_t generic = bytes_find(code, "](");
    if (at < code.size && character_before(text, PLACE_AT(line, at + 1)) == '=')
        at++;
    else if (bytes_hold(bytes_slice(code, generic, code.size - generic), "auto"))
        at = generic;
    else
        return false;
    if (text->items[line].kind != LINE_CODE)
        return false;
    struct scanner scanner = {text, NULL, line, at};
    *lambda =
        (struct definition){.name = "operator()", .start = place_of(&scanner), .is_lambda = true};
    skip_bracket(&scanner, '[', ']');
    while (peek(&scanner) && !strchr(";)", peek(&scanner))) {
        const char *token = take_token(&scanner);
        if (*token == '(')
            skip_bracket(&scanner, '(', ')');
        if (*token == '{') {
            lambda->body = place_of(&scanner) - 1;
            lambda->end = skip_bracket(&scanner, '{', '}');
            break;
        }
    }
    return lambda->end && peek(&scanner) != '(';
}
