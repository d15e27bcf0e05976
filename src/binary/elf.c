#include "binary/object.h"

#include "base/arena.h"
#include "binary/bytes.h"

enum {
    TYPE_RELOCATABLE = 1,
    SECTION_SYMBOLS = 2,
    SECTION_NO_BITS = 8,
    INDEX_ESCAPE = 0xffff
};

static uint64_t number(const struct object *object, uint64_t offset, size_t width)
{
    return bytes_number(object->file, offset, width, object->big_endian);
}

static struct section read_section(const struct object *object, size_t header)
{
    size_t word = object->wide ? 8 : 4;
    struct section section = {
        .name = "",
        .type = (uint32_t)number(object, header + 4, 4),
        .flags = number(object, header + 8, word),
        .address = number(object, header + 8 + word, word),
        .size = number(object, header + 8 + 3 * word, word),
        .link = (uint32_t)number(object, header + 8 + 4 * word, 4),
        .header = header,
    };
    section.content = bytes_slice(object->file, number(object, header + 8 + 2 * word, word),
                                  section.type == SECTION_NO_BITS ? 0 : section.size);
    return section;
}

bool elf_read(struct object *object)
{
    if (!bytes_start_with(object->file, "\177ELF"))
        return false;
    object->wide = bytes_little(object->file, 4, 1) == 2;
    object->big_endian = bytes_little(object->file, 5, 1) == 2;
    object->linked = number(object, 16, 2) != TYPE_RELOCATABLE;
    size_t word = object->wide ? 8 : 4;
    size_t header_size = 16 + 6 * word;
    uint64_t table = number(object, 24 + 2 * word, word);
    if (table == 0 || table > object->file.size)
        return true;

    /* Numbers too large for the file header are kept in the first section header. */
    struct section first = read_section(object, (size_t)table);
    uint64_t count = number(object, 36 + 3 * word, 2);
    uint64_t names = number(object, 38 + 3 * word, 2);
    if (!count)
        count = first.size;
    if (names == INDEX_ESCAPE)
        names = first.link;
    if (count > (object->file.size - table) / header_size || names >= count)
        return true;

    object->section_count = (size_t)count;
    object->sections = arena_allocate(object->section_count, sizeof *object->sections);
    for (size_t i = 0; i < count; i++)
        object->sections[i] = read_section(object, (size_t)table + i * header_size);
    for (size_t i = 0; i < count; i++) {
        struct section *section = &object->sections[i];
        section->name =
            bytes_string(object->sections[names].content, number(object, section->header, 4));
        if (section->type == SECTION_SYMBOLS && section->link < count) {
            object->symbol_table = section->content;
            object->strings = object->sections[section->link].content;
        }
    }
    return true;
}

struct symbols elf_symbols(const struct object *object)
{
    size_t entry_size = object->wide ? 24 : 16;
    struct symbols symbols = {.count = object->symbol_table.size / entry_size};
    symbols.items = arena_allocate(symbols.count, sizeof *symbols.items);
    for (size_t i = 0; i < symbols.count; i++) {
        size_t entry = (size_t)(object->symbol_table.data - object->file.data) + i * entry_size;
        size_t info = entry + (object->wide ? 4 : 12);
        uint32_t section = (uint32_t)number(object, info + 2, 2);
        symbols.items[i] = (struct symbol){
            .name = bytes_string(object->strings, number(object, entry, 4)),
            .global = number(object, info, 1) >> 4 != 0,
            .defined = section != 0,
            .section = section,
            .value = object->wide ? number(object, entry + 8, 8) : number(object, entry + 4, 4),
            .entry = entry,
        };
    }
    return symbols;
}
