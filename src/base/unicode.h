#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include "base/text.h"

/* Converts UTF-16 that starts with a byte-order mark to UTF-8. NULL if it is malformed. */
const char *unicode_from_utf16(struct bytes text);

/* A text file's content in UTF-8, without a byte-order mark. */
static inline struct bytes unicode_text(struct bytes file)
{
    bool is_wide = file.size >= 2 && file.data[0] + file.data[1] == 0xff + 0xfe;
    const char *converted = is_wide ? unicode_from_utf16(file) : NULL;
    if (converted)
        file = text_bytes(converted);
    size_t mark =
        file.size >= 3 && file.data[0] == 0xef && file.data[1] == 0xbb && file.data[2] == 0xbf ? 3
                                                                                               : 0;
    return (struct bytes){file.data + mark, file.size - mark};
}

#endif
