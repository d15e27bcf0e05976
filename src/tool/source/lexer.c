#include "tool/source/lexer.h"

#include "base/path.h"
#include "binary/bytes.h"

#include <string.h>

#define C_EXTENSIONS                                                                               \
    ".c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .tcc .ipp .tpp .txx .inl .cppm .ixx .m .mm "  \
    ".cu .hip"
#define LIKELY_C_EXTENSIONS ".inc .def .cuh .ino"

enum {
    LONGEST_DELIMITER = 16 /* of a raw string in C++ */
};

bool language_is_certain(const char *path)
{
    return text_matches_any(text_lower(path_extension(path)), C_EXTENSIONS " .rs");
}

bool language_is_compiled_alone(const char *path)
{
    return text_matches_any(text_lower(path_extension(path)),
                            ".c .cc .cp .cpp .cxx .c++ .m .mm .cu");
}

enum language language_of(const char *path)
{
    const char *extension = text_lower(path_extension(path));
    if (text_equal(extension, ".rs"))
        return LANGUAGE_RUST;
    if (!*extension || text_matches_any(extension, C_EXTENSIONS " " LIKELY_C_EXTENSIONS))
        return LANGUAGE_C;
    return LANGUAGE_OTHER;
}

/* The functions that take an offset return the one after what starts there. */
struct lexer {
    struct bytes text;
    unsigned char *code;
    bool is_rust;
};

static unsigned char byte_at(const struct lexer *lexer, size_t at)
{
    return at < lexer->text.size ? lexer->text.data[at] : 0;
}

static bool is_digit(unsigned char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_in_word(unsigned char byte)
{
    return ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || is_digit(byte) || byte == '_' ||
           byte == '$' || byte >= 0x80;
}

static bool is_line_break(unsigned char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Compilers allow spaces between the backslash and the line break. */
static size_t skip_splices(const struct lexer *lexer, size_t at)
{
    while (byte_at(lexer, at) == '\\' && !lexer->is_rust) {
        size_t end = at + 1;
        while (byte_at(lexer, end) == ' ' || byte_at(lexer, end) == '\t')
            end++;
        if (!is_line_break(byte_at(lexer, end)))
            break;
        at = end + 1 + (byte_at(lexer, end) == '\r' && byte_at(lexer, end + 1) == '\n');
    }
    return at;
}

/* The offset of the character after the one at `at`. */
static size_t next(const struct lexer *lexer, size_t at)
{
    return byte_at(lexer, at + 1) == '\\' ? skip_splices(lexer, at + 1) : at + 1;
}

static bool has_pair(const struct lexer *lexer, size_t at, const char pair[2])
{
    return (char)byte_at(lexer, at) == pair[0] && (char)byte_at(lexer, next(lexer, at)) == pair[1];
}

static size_t skip_line_comment(const struct lexer *lexer, size_t at)
{
    while (at < lexer->text.size && !is_line_break(lexer->text.data[at]))
        at = next(lexer, at);
    return at;
}

/* Rust's may be nested. */
static size_t skip_block_comment(const struct lexer *lexer, size_t at)
{
    size_t depth = 1;
    for (at = next(lexer, at) + 1; depth && at < lexer->text.size; at++) {
        bool closes = has_pair(lexer, at, "*/");
        if (closes || (lexer->is_rust && has_pair(lexer, at, "/*"))) {
            depth = closes ? depth - 1 : depth + 1;
            at = next(lexer, at);
        }
    }
    return at;
}

/* In C, one that is not closed, as in the prose of an #if 0, ends with its line or at a comment
 * that does. */
static size_t skip_quoted(const struct lexer *lexer, size_t at)
{
    unsigned char quote = byte_at(lexer, at);
    size_t start = at;
    for (at = next(lexer, at); at < lexer->text.size; at = next(lexer, at)) {
        unsigned char byte = lexer->text.data[at];
        if (byte == quote)
            return at + 1;
        if (is_line_break(byte) && !lexer->is_rust)
            break;
        if (byte == '\\')
            at = next(lexer, at);
    }
    if (lexer->is_rust || at >= lexer->text.size)
        return at;
    return start + bytes_find(bytes_slice(lexer->text, start, at - start), "//");
}

/* An apostrophe starts a lifetime or a label, unless one character and another apostrophe follow.
 */
static bool is_rust_character(const struct lexer *lexer, size_t at)
{
    size_t end = at + 2;
    while ((byte_at(lexer, end) & 0xc0) == 0x80)
        end++;
    return byte_at(lexer, at + 1) == '\\' || byte_at(lexer, end) == '\'';
}

/* A number in C may have a point, and apostrophes between its digits. */
static size_t skip_word(const struct lexer *lexer, size_t at)
{
    bool is_number = is_digit(byte_at(lexer, at)) && !lexer->is_rust;
    while (is_in_word(byte_at(lexer, at)) || (is_number && byte_at(lexer, at) == '.') ||
           (is_number && byte_at(lexer, at) == '\'' && is_in_word(byte_at(lexer, at + 1))))
        at++;
    return at;
}

static size_t skip_past(const struct lexer *lexer, size_t at, const char *closer)
{
    return at + bytes_find(bytes_slice(lexer->text, at, lexer->text.size - at), closer) +
           strlen(closer);
}

/* `at` follows the word at `prefix`, and is returned if no raw string starts there. */
static size_t skip_raw_string(const struct lexer *lexer, size_t prefix, size_t at)
{
    if (byte_at(lexer, at) != '"' && byte_at(lexer, at) != '#')
        return at;
    const char *word = bytes_field(lexer->text, prefix, at - prefix);
    size_t end = at;
    if (lexer->is_rust && text_matches_any(word, "r br cr")) {
        while (byte_at(lexer, end) == '#')
            end++;
        if (byte_at(lexer, end) == '"')
            return skip_past(lexer, end + 1,
                             text_format("\"%s", bytes_field(lexer->text, at, end - at)));
    } else if (!lexer->is_rust && byte_at(lexer, at) == '"' &&
               text_matches_any(word, "R u8R uR UR LR")) {
        while (end - at <= LONGEST_DELIMITER && byte_at(lexer, end) > ' ' &&
               byte_at(lexer, end) != '(')
            end++;
        if (byte_at(lexer, end) == '(')
            return skip_past(lexer, end + 1,
                             text_format(")%s\"", bytes_field(lexer->text, at + 1, end - at - 1)));
    }
    return at;
}

static size_t replace(const struct lexer *lexer, size_t start, size_t end, unsigned char byte)
{
    if (end > lexer->text.size)
        end = lexer->text.size;
    memset(lexer->code + start, byte, end - start);
    return end;
}

static size_t take_token(const struct lexer *lexer, size_t at)
{
    unsigned char byte = lexer->text.data[at];
    if (is_in_word(byte)) {
        size_t end = skip_word(lexer, at);
        size_t raw_end = skip_raw_string(lexer, at, end);
        return raw_end == end ? end : replace(lexer, end, raw_end, CODE_LITERAL);
    }
    if (byte == '"' || (byte == '\'' && (!lexer->is_rust || is_rust_character(lexer, at))))
        return replace(lexer, at, skip_quoted(lexer, at), CODE_LITERAL);
    if (has_pair(lexer, at, "//"))
        return replace(lexer, at, skip_line_comment(lexer, at), CODE_BLANK);
    if (has_pair(lexer, at, "/*"))
        return replace(lexer, at, skip_block_comment(lexer, at), CODE_BLANK);
    if (byte == '\\' && skip_splices(lexer, at) > at)
        return replace(lexer, at, skip_splices(lexer, at), CODE_BLANK);
    return at + 1;
}

struct bytes lexer_code(struct bytes text, enum language language)
{
    struct lexer lexer = {text, (unsigned char *)text_copy((const char *)text.data, text.size),
                          language == LANGUAGE_RUST};
    for (size_t at = 0; at < text.size && language != LANGUAGE_OTHER;)
        at = text.data[at] <= ' ' ? at + 1 : take_token(&lexer, at);
    return (struct bytes){lexer.code, text.size};
}
