#include "base/quote.h"

#include "base/process.h"

#include <string.h>

#define BLANKS " \t\r\n"

static const char *read_gnu_word(const char *at, struct buffer *word)
{
    char quote = 0;
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (*at == '\\' && at[1]) /* unlike in a shell, also between single quotes */
            buffer_add_char(word, *++at);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            buffer_add_char(word, *at);
    }
    return at;
}

static void add_backslashes(struct buffer *text, size_t count)
{
    while (count--)
        buffer_add_char(text, '\\');
}

static const char *read_windows_word(const char *at, struct buffer *word)
{
    bool quoted = false;
    while (*at && (quoted || !strchr(BLANKS, *at))) {
        size_t backslashes = strspn(at, "\\");
        at += backslashes;
        if (*at != '"') {
            add_backslashes(word, backslashes);
            if (backslashes == 0)
                buffer_add_char(word, *at++);
            continue;
        }
        add_backslashes(word, backslashes / 2);
        bool doubled = backslashes % 2 == 0 && quoted && at[1] == '"';
        if (backslashes % 2 || doubled)
            buffer_add_char(word, '"');
        else
            quoted = !quoted;
        at += doubled ? 2 : 1;
    }
    return at;
}

struct list quote_split(const char *text, enum quoting quoting)
{
    struct list words = {0};
    while (*(text += strspn(text, BLANKS))) {
        struct buffer word = {0};
        text = quoting == QUOTING_GNU ? read_gnu_word(text, &word) : read_windows_word(text, &word);
        list_add(&words, buffer_text(&word));
    }
    return words;
}

static void write_gnu_word(struct buffer *text, const char *word)
{
    buffer_add_char(text, '"');
    for (; *word; word++) {
        add_backslashes(text, *word == '"' || *word == '\\');
        buffer_add_char(text, *word);
    }
    buffer_add_char(text, '"');
}

static void write_windows_word(struct buffer *text, const char *word)
{
    buffer_add_char(text, '"');
    for (;; word++) {
        size_t backslashes = strspn(word, "\\");
        word += backslashes;
        bool before_quote = !*word || *word == '"';
        add_backslashes(text, (before_quote ? 2 * backslashes : backslashes) + (*word == '"'));
        if (!*word)
            break;
        buffer_add_char(text, *word);
    }
    buffer_add_char(text, '"');
}

const char *quote_join(struct list words, enum quoting quoting)
{
    struct buffer text = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        buffer_add_text(&text, i ? " " : "");
        if (*word && !strpbrk(word, quoting == QUOTING_GNU ? BLANKS "\f\v\"'\\" : BLANKS "\""))
            buffer_add_text(&text, word);
        else if (quoting == QUOTING_GNU)
            write_gnu_word(&text, word);
        else
            write_windows_word(&text, word);
    }
    return buffer_text(&text);
}

const char *quote_for_shell(struct list words)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789%+,-./:=@_";
    if (host.windows_quoting)
        return quote_join(words, QUOTING_WINDOWS);
    struct list quoted = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!*word || word[strspn(word, plain)])
            word = text_format("'%s'", list_join(text_split(word, '\''), "'\\''"));
        list_add(&quoted, word);
    }
    return list_join(quoted, " ");
}
