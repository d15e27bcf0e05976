#include "binary/archive.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "binary/object.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "!<arch>\n"
#define THIN_MAGIC "!<thin>\n"

enum {
    MAGIC_SIZE = 8,
    HEADER_SIZE = 60,
    NAME_SIZE = 16,
    SIZE_OFFSET = 48,
    SIZE_DIGITS = 10
};

static const char *member_name(char *name, struct bytes long_names)
{
    if (*name == '/') {
        uint64_t start = strtoull(name + 1, NULL, 10);
        struct bytes rest = bytes_slice(long_names, start, long_names.size - start);
        size_t length = 0;
        while (length < rest.size && length < 4096 && rest.data[length] &&
               rest.data[length] != '\n')
            length++;
        name = text_copy((const char *)rest.data, length);
    }
    size_t length = strlen(name);
    while (length && name[length - 1] == ' ')
        length--;
    return text_copy(name, length && name[length - 1] == '/' ? length - 1 : length);
}

bool archive_read(struct bytes file, struct archive *archive)
{
    *archive = (struct archive){.thin = bytes_start_with(file, THIN_MAGIC)};
    if (!archive->thin && !bytes_start_with(file, MAGIC))
        return false;
    struct bytes long_names = {0};
    for (uint64_t at = MAGIC_SIZE; at + HEADER_SIZE <= file.size;) {
        char *name = bytes_field(file, at, NAME_SIZE);
        bool special = text_matches_any(name, "//* /SYM64/* /<*") || text_starts(name, "/ ");
        uint64_t size = strtoull(bytes_field(file, at + SIZE_OFFSET, SIZE_DIGITS), NULL, 10);
        if (archive->thin && !special)
            size = 0;
        struct bytes content = bytes_slice(file, at + HEADER_SIZE, size);
        if (content.size != size || file.data[at + HEADER_SIZE - 1] != '\n')
            break;
        if (!special)
            *ARENA_PUSH(archive->members, archive->count) =
                (struct member){member_name(name, long_names), content};
        else if (name[1] == '/')
            long_names = content;
        else if (at == MAGIC_SIZE)
            archive->index = content;
        at += HEADER_SIZE + size + size % 2;
    }
    return true;
}

static void add_member(struct buffer *file, const char *name, struct bytes content)
{
    buffer_add_text(
        file, text_format("%-16s%-12d%-6d%-6d%-8d%-10zu`\n", name, 0, 0, 0, 644, content.size));
    buffer_add(file, content.data, content.size);
    if (content.size % 2)
        buffer_add_char(file, '\n');
}

static void add_index_number(struct buffer *index, size_t value)
{
    buffer_add_zeros(index, 4);
    bytes_store(index->data + index->size - 4, value, 4, true);
}

struct bytes archive_write(const struct archive *archive)
{
    struct buffer members = {0};
    struct buffer long_names = {0};
    struct buffer symbol_names = {0};
    size_t *offsets = NULL;
    size_t symbol_count = 0;
    for (size_t i = 0; i < archive->count; i++) {
        const struct member *member = &archive->members[i];
        struct object object = object_read(member->content);
        struct symbols symbols = object_symbols(&object);
        for (size_t j = 0; j < symbols.count; j++) {
            const struct symbol *symbol = &symbols.items[j];
            if (symbol->global && symbol->defined) {
                buffer_add(&symbol_names, symbol->name, strlen(symbol->name) + 1);
                *ARENA_PUSH(offsets, symbol_count) = members.size;
            }
        }
        add_member(&members, text_format("/%zu", long_names.size), member->content);
        buffer_add_text(&long_names, text_format("%s/\n", member->name));
    }
    buffer_add_zeros(&symbol_names, symbol_names.size % 2);
    struct buffer name_table = {0};
    add_member(&name_table, "//", buffer_bytes(&long_names));

    size_t first_member =
        MAGIC_SIZE + HEADER_SIZE + 4 * (symbol_count + 1) + symbol_names.size + name_table.size;
    struct buffer index = {0};
    add_index_number(&index, symbol_count);
    for (size_t i = 0; i < symbol_count; i++)
        add_index_number(&index, first_member + offsets[i]);
    buffer_add(&index, symbol_names.data, symbol_names.size);

    struct buffer file = {0};
    buffer_add_text(&file, MAGIC);
    add_member(&file, "/", buffer_bytes(&index));
    buffer_add(&file, name_table.data, name_table.size);
    buffer_add(&file, members.data, members.size);
    return buffer_bytes(&file);
}
