#include "base/unicode.h"

#include "base/arena.h"

#include <iconv.h>

const char *unicode_from_utf16(struct bytes text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = 2 * text.size;
    char *converted = arena_allocate(room + 1, 1);
    char *in = (char *)text.data;
    char *out = converted;
    size_t result = iconv(converter, &in, &text.size, &out, &room);
    iconv_close(converter);
    return result == (size_t)-1 ? NULL : converted;
}
