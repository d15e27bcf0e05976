#include "tool/output/markup.h"

#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"

/* NULL for a character that stands for itself. */
static const char *escape_of(struct bytes text, size_t at)
{
    static const char special[] = "<>&\"\t\n\r";
    static const char *const escapes[] = {"&lt;", "&gt;",  "&amp;", "&quot;",
                                          "&#9;", "&#10;", "&#13;"};
    unsigned char byte = text.data[at];
    const char *found = byte && byte <= '>' ? strchr(special, byte) : NULL;
    bool is_no_character = byte == 0xef && at + 2 < text.size && text.data[at + 1] == 0xbf &&
                           text.data[at + 2] >= 0xbe;
    return found ? escapes[found - special] : byte < ' ' || is_no_character ? REPLACEMENT : NULL;
}

void markup_add(struct buffer *page, struct bytes text)
{
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] >= 0x80) {
            text = text_bytes(text_as_utf8(text_copy((const char *)text.data, text.size)));
            break;
        }
    }
    size_t plain = 0;
    for (size_t at = 0; at < text.size; at++) {
        const char *escape = escape_of(text, at);
        if (!escape)
            continue;
        buffer_add(page, text.data + plain, at - plain);
        buffer_add_text(page, escape);
        at += text.data[at] == 0xef ? 2 : 0;
        plain = at + 1;
    }
    buffer_add(page, text.data + plain, text.size - plain);
}

const char *markup_text(const char *text)
{
    struct buffer escaped = {0};
    markup_add(&escaped, text_bytes(text));
    return buffer_text(&escaped);
}
