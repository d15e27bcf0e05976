#include "tool/source/syntax.h"

#include "base/map.h"

#include <ctype.h>
#include <string.h>

#define SHARED_KEYWORDS                                                                            \
    "bool break char const continue else enum extern false for if return static struct true "      \
    "union while "

static const char *const keywords[] = {
    [LANGUAGE_C] = SHARED_KEYWORDS
    "alignas alignof auto case catch class co_await co_return co_yield concept consteval constexpr "
    "decltype default delete do double explicit final float friend goto inline int long mutable "
    "namespace new noexcept nullptr operator override private protected public register requires "
    "restrict short signed sizeof static_assert switch template this throw try typedef typename "
    "unsigned using virtual void volatile",
    [LANGUAGE_RUST] = SHARED_KEYWORDS "as async await crate dyn fn impl in let loop match mod move "
                                      "mut pub ref self Self super trait type unsafe use where"};

static bool is_keyword(struct bytes word, enum language language)
{
    static struct map sets[COUNT_OF(keywords)];
    for (const char *at = sets[language].count ? "" : keywords[language]; *at;
         at += strspn(at, " ")) {
        map_add(&sets[language], (struct bytes){(const unsigned char *)at, strcspn(at, " ")});
        at += strcspn(at, " ");
    }
    return map_get(&sets[language], word) != NULL;
}

static bool is_in_word(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte >= 0x80;
}

void syntax_classify(const struct source_line *line, enum language language, unsigned char *classes)
{
    bool names_directive = line->kind > LINE_CODE;
    bool follows_hash = false;
    memset(classes, SYNTAX_PLAIN, line->text.size);
    for (size_t at = 0, end = 1; at < line->text.size && language != LANGUAGE_OTHER; at = end++) {
        unsigned char byte = line->code[at];
        while (is_in_word(byte) && end < line->text.size && is_in_word(line->code[end]))
            end++;
        enum syntax_class found = SYNTAX_PLAIN;
        if (byte == CODE_BLANK &&
            (line->text.data[at] > ' ' || (at && classes[at - 1] == SYNTAX_COMMENT)))
            found = SYNTAX_COMMENT;
        else if (byte == CODE_LITERAL || isdigit(byte))
            found = SYNTAX_LITERAL;
        else if ((names_directive && byte == '#') ||
                 (is_in_word(byte) &&
                  (follows_hash ||
                   is_keyword((struct bytes){line->code + at, end - at}, language))))
            found = SYNTAX_KEYWORD;
        if (byte > ' ') {
            follows_hash = names_directive && byte == '#';
            names_directive = false;
        }
        memset(classes + at, (int)found, end - at);
    }
}
