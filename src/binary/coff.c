#include "binary/coff.h"

#include "base/arena.h"
#include "binary/bytes.h"

#include <stdlib.h>
#include <string.h>

static bool is_known_machine(uint64_t machine)
{
    return machine == 0x8664 || machine == 0x14c || machine == 0xaa64 || machine == 0x1c4 ||
           machine == 0xa641;
}

/* A long name is "/" and a decimal offset into the string table, or "//" and one in base 64. */
static const char *section_name(const struct object *object, size_t header)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *name = bytes_field(object->file, header, COFF_NAME_SIZE);
    if (*name != '/')
        return name;
    if (name[1] != '/')
        return bytes_string(object->strings, strtoull(name + 1, NULL, 10));
    uint64_t offset = 0;
    for (const char *at = name + 2, *digit; *at && (digit = strchr(digits, *at)); at++)
        offset = offset * 64 + (uint64_t)(digit - digits);
    return bytes_string(object->strings, offset);
}

static struct section read_section(const struct object *object, size_t header)
{
    struct bytes file = object->file;
    uint64_t stored = bytes_little(file, header + 16, 4);
    uint64_t position = bytes_little(file, header + 20, 4);
    uint64_t size = object->linked ? bytes_little(file, header + 8, 4) : stored;
    return (struct section){
        .name = section_name(object, header),
        .content = bytes_slice(file, position, position ? (size < stored ? size : stored) : 0),
        .address = bytes_little(file, header + 12, 4),
        .size = size,
        .flags = bytes_little(file, header + COFF_SECTION_FLAGS, 4),
        .header = header,
    };
}

bool coff_read(struct object *object)
{
    struct bytes file = object->file;
    bool linked = bytes_start_with(file, "MZ");
    uint64_t start = linked ? bytes_little(file, 0x3c, 4) + 4 : 0;
    bool wide = bytes_little(file, 0, 6) == 0x0002ffff0000;
    if (!is_known_machine(bytes_little(file, wide ? 6 : start, 2)))
        return false;
    object->linked = linked;
    object->wide = wide;

    uint64_t symbols = bytes_little(file, wide ? 48 : start + 8, 4);
    uint64_t symbols_size =
        bytes_little(file, wide ? 52 : start + 12, 4) * coff_symbol_size(object);
    if (symbols) {
        uint64_t strings = symbols + symbols_size;
        object->symbol_table = bytes_slice(file, symbols, symbols_size);
        object->strings = bytes_slice(file, strings, bytes_little(file, strings, 4));
    }

    uint64_t count = wide ? bytes_little(file, 44, 4) : bytes_little(file, start + 2, 2);
    uint64_t table = wide ? 56 : start + 20 + bytes_little(file, start + 16, 2);
    object->section_count =
        bytes_slice(file, table, count * COFF_SECTION_HEADER_SIZE).size / COFF_SECTION_HEADER_SIZE;
    object->sections = arena_allocate(object->section_count, sizeof *object->sections);
    for (size_t i = 0; i < object->section_count; i++)
        object->sections[i] = read_section(object, (size_t)table + i * COFF_SECTION_HEADER_SIZE);
    return true;
}

struct symbols coff_symbols(const struct object *object)
{
    struct bytes file = object->file;
    size_t size = coff_symbol_size(object);
    struct symbols symbols = {0};
    for (size_t at = 0; at + size <= object->symbol_table.size;) {
        size_t entry = (size_t)(object->symbol_table.data - file.data) + at;
        uint64_t class = bytes_little(file, entry + size - 2, 1);
        uint32_t section = (uint32_t)bytes_little(file, entry + 12, object->wide ? 4 : 2);
        *ARENA_PUSH(symbols.items, symbols.count) = (struct symbol){
            .name = bytes_little(file, entry, 4)
                        ? bytes_field(file, entry, COFF_NAME_SIZE)
                        : bytes_string(object->strings, bytes_little(file, entry + 4, 4)),
            .global = class == COFF_CLASS_EXTERNAL || class == COFF_CLASS_WEAK,
            /* Common and weak symbols have no section. */
            .defined = section != 0 || bytes_little(file, entry + 8, 4) || class == COFF_CLASS_WEAK,
            .section = section,
            .value = bytes_little(file, entry + 8, 4),
            .entry = entry,
        };
        at += size * (1 + (size_t)bytes_little(file, entry + size - 1, 1));
    }
    return symbols;
}
