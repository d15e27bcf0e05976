#include "tool/source/source_text.h"

#include "base/file.h"
#include "binary/bytes.h"

#include <string.h>

struct bytes source_text_without_mark(struct bytes file)
{
    return bytes_start_with(file, "\xef\xbb\xbf") ? bytes_slice(file, 3, file.size - 3) : file;
}

bool source_text_map(const char *path, struct bytes *text)
{
    if (!file_map(path, text))
        return false;
    *text = source_text_without_mark(*text);
    return true;
}

struct bytes source_text_take_line(struct bytes *text)
{
    enum {
        STRIDE = 128 /* so that a text without line feeds is not searched anew for each line */
    };
    size_t length = 0;
    for (size_t part = STRIDE; part == STRIDE && length < text->size; length += part) {
        const unsigned char *at = text->data + length;
        part = text->size - length < STRIDE ? text->size - length : STRIDE;
        const unsigned char *end = memchr(at, '\n', part);
        part = end ? (size_t)(end - at) : part;
        end = memchr(at, '\r', part);
        part = end ? (size_t)(end - at) : part;
    }
    struct bytes line = {text->data, length};
    bool is_pair =
        length + 1 < text->size && text->data[length] == '\r' && text->data[length + 1] == '\n';
    length += is_pair ? 2 : 1;
    *text = bytes_slice(*text, length, text->size - length);
    return line;
}
