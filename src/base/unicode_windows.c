#include "base/unicode.h"

#include "base/arena.h"

#include <windows.h>

const char *unicode_from_utf16(struct bytes text)
{
    size_t count = text.size / 2;
    size_t high = text.data[0] == 0xff;
    wchar_t *units = arena_allocate(count + 1, sizeof *units);
    for (size_t i = 0; i < count; i++)
        units[i] = (wchar_t)(text.data[2 * i + high] << 8 | text.data[2 * i + 1 - high]);
    char *converted = arena_allocate(count + 1, 3);
    int size = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units + 1, -1, converted,
                                   (int)(3 * count + 3), NULL, NULL);
    return size && text.size % 2 == 0 ? converted : NULL;
}
