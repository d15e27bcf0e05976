#include "base/unicode.h"

enum {
    FIRST_HIGH = 0xd800, /* surrogates, two of which stand for one character */
    FIRST_LOW = 0xdc00,
    SURROGATES = 0x400,
    FIRST_PAIRED = 0x10000
};

static void add_character(struct buffer *text, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int rest = (code >= 0x80) + (code >= 0x800) + (code >= FIRST_PAIRED);
    buffer_add_char(text, (char)(leads[rest] | code >> 6 * rest));
    while (rest-- > 0)
        buffer_add_char(text, (char)(0x80 | (code >> 6 * rest & 0x3f)));
}

/* glibc's iconv has UTF-16 in a module, which a static program cannot load. */
const char *unicode_from_utf16(struct bytes text)
{
    struct buffer converted = {0};
    uint32_t high = 0;
    for (size_t at = 2; at + 1 < text.size; at += 2) {
        bool is_big_endian = text.data[0] == 0xfe;
        uint32_t unit =
            (uint32_t)text.data[at + !is_big_endian] << 8 | text.data[at + is_big_endian];
        if ((unit - FIRST_LOW < SURROGATES) != (high != 0))
            return NULL;
        if (high)
            add_character(&converted,
                          FIRST_PAIRED + (high - FIRST_HIGH) * SURROGATES + unit - FIRST_LOW);
        else if (unit - FIRST_HIGH >= SURROGATES)
            add_character(&converted, unit);
        high = unit - FIRST_HIGH < SURROGATES ? unit : 0;
    }
    return high || text.size % 2 ? NULL : buffer_text(&converted);
}
