#include "tool/source/source_text.h"

#include "base/file.h"
#include "binary/bytes.h"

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
    const unsigned char *at = text->data;
    for (const unsigned char *end = at + text->size; at < end; at++)
        if (*at <= '\r' && (*at == '\r' || *at == '\n'))
            break;
    size_t length = (size_t)(at - text->data);
    struct bytes line = {text->data, length};
    bool is_pair =
        length + 1 < text->size && text->data[length] == '\r' && text->data[length + 1] == '\n';
    length += is_pair ? 2 : 1;
    *text = bytes_slice(*text, length, text->size - length);
    return line;
}
