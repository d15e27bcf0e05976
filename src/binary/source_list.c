#include "binary/source_list.h"

#include "base/arena.h"
#include "binary/bytes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SIGNATURE "profcc sources "

enum {
    VERSION = '1',
    END_MARK_BYTES = 8,
    SIZE_BYTES = 4,
    FOOTER_BYTES = SIZE_BYTES + sizeof SIGNATURE, /* with the version in place of the NUL */
    DIGEST_DIGITS = 16
};

static bool read_entry(struct source_list *list, const char *entry)
{
    if (*entry == 'S' && strspn(entry + 1, "0123456789abcdef") == DIGEST_DIGITS)
        *ARENA_PUSH(list->items, list->count) = (struct listed_source){
            text_after(entry + 1 + DIGEST_DIGITS, " "), strtoull(entry + 1, NULL, 16)};
    else if (*entry == 'I')
        list_add(&list->include_folders, entry + 1);
    else if (*entry == 'O')
        list->is_optimised = true;
    else if (*entry == 'K')
        list->keeps_functions = true;
    else if (*entry == 'F')
        list->is_filtered = true;
    else
        return false;
    return *entry != 'S' || list->items[list->count - 1].name;
}

/* A list of a later version is passed over, since the counts do not depend on it. */
bool source_list_take(struct bytes *file, struct source_list *list)
{
    *list = (struct source_list){0};
    struct bytes footer = bytes_slice(*file, file->size - FOOTER_BYTES, FOOTER_BYTES);
    if (!bytes_start_with(bytes_slice(footer, SIZE_BYTES, sizeof SIGNATURE), SIGNATURE))
        return true;
    uint64_t size = bytes_little(footer, 0, SIZE_BYTES);
    if (size + END_MARK_BYTES + FOOTER_BYTES > file->size)
        return false;
    struct bytes entries = bytes_slice(*file, file->size - FOOTER_BYTES - size, size);
    file->size -= (size_t)size + END_MARK_BYTES + FOOTER_BYTES;
    list->is_present = footer.data[FOOTER_BYTES - 1] == VERSION;
    for (size_t at = 0; list->is_present && at < entries.size;) {
        const char *entry = bytes_string(entries, at);
        if (!read_entry(list, entry))
            return false;
        at += strlen(entry) + 1;
    }
    return true;
}

static void add_entry(struct buffer *buffer, const char *entry)
{
    buffer_add(buffer, entry, strlen(entry) + 1);
}

struct bytes source_list_write(const struct source_list *list)
{
    struct buffer buffer = {0};
    buffer_add_zeros(&buffer, END_MARK_BYTES);
    if (list->is_optimised)
        add_entry(&buffer, "O");
    if (list->keeps_functions)
        add_entry(&buffer, "K");
    if (list->is_filtered)
        add_entry(&buffer, "F");
    for (size_t i = 0; i < list->include_folders.count; i++)
        add_entry(&buffer, text_format("I%s", list->include_folders.items[i]));
    for (size_t i = 0; i < list->count; i++)
        add_entry(&buffer,
                  text_format("S%016" PRIx64 " %s", list->items[i].digest, list->items[i].name));
    unsigned char size[SIZE_BYTES];
    bytes_store(size, buffer.size - END_MARK_BYTES, SIZE_BYTES, false);
    buffer_add(&buffer, size, SIZE_BYTES);
    buffer_add_format(&buffer, SIGNATURE "%c", VERSION);
    return buffer_bytes(&buffer);
}
