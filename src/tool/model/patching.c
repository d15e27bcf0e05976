#include "tool/model/patching.h"

#include "binary/bytes.h"

/* With its line break. */
static struct bytes take_line(struct bytes *text)
{
    size_t size = bytes_find(*text, "\n");
    struct bytes line = bytes_slice(*text, 0, size + (size < text->size));
    *text = bytes_slice(*text, line.size, text->size - line.size);
    return line;
}

static struct bytes trimmed(struct bytes line)
{
    while (line.size && line.data[line.size - 1] <= ' ')
        line.size--;
    return line;
}

/* Takes the file for that side of the diff, and makes the other. */
static bool apply(struct bytes text, const struct changed_file *change, int side,
                  struct bytes *other)
{
    const char *line_break = bytes_find(text, "\r\n") + 1 == bytes_find(text, "\n") ? "\r\n" : "\n";
    struct buffer result = {0};
    uint32_t number = 1;
    for (const struct edit *edit = change->edits; edit < change->edits + change->edit_count;
         edit++) {
        const struct edit_side *own = &edit->sides[side];
        for (; number < own->first && text.size; number++) {
            struct bytes line = take_line(&text);
            buffer_add(&result, line.data, line.size);
        }
        if (number != own->first)
            return false;
        for (size_t i = 0; i < own->count; i++, number++)
            if (!text.size || !bytes_equal(trimmed(take_line(&text)), trimmed(own->lines[i])))
                return false;
        for (size_t i = 0; i < edit->sides[!side].count; i++) {
            buffer_add(&result, edit->sides[!side].lines[i].data, edit->sides[!side].lines[i].size);
            buffer_add_text(&result, line_break);
        }
    }
    buffer_add(&result, text.data, text.size);
    *other = buffer_bytes(&result);
    return true;
}

/* A side that has no lines fits any file, so it is tried last. */
bool patching_versions(struct bytes file, const struct changed_file *change,
                       struct bytes versions[2])
{
    for (int side = change->count != 0, tries = 0; tries < 2; side = !side, tries++) {
        versions[side] = file;
        if (apply(file, change, side, &versions[!side]))
            return true;
    }
    return false;
}
