#include "tool/read/covmap/digests.h"

#include "base/arena.h"
#include "base/path.h"
#include "binary/bytes.h"

#include <zlib.h>

enum {
    SECTION_IS_COMPRESSED = 0x800,
    COMPRESSED_BY_ZLIB = 1,
    MOST_COMPRESSION = 1032,
    WIDE_ENTRY_BYTES = 24, /* of a symbol, and of a relocation with an addend */
    FIRST_VERSION = 5,
    MOST_COLUMNS = UINT8_MAX
};

enum content {
    CONTENT_PATH = 1,
    CONTENT_FOLDER = 2,
    CONTENT_MD5 = 5
};

enum form {
    FORM_TWO_BYTES = 0x05,
    FORM_STRING = 0x08,
    FORM_BYTE = 0x0b,
    FORM_NUMBER = 0x0f,
    FORM_SIXTEEN_BYTES = 0x1e,
    FORM_STRING_OFFSET = 0x1f
};

struct tables {
    const struct object *object;
    struct bytes lines, strings;
    struct bytes relocations; /* those that are still ahead */
    struct reader header;
    size_t offset_bytes;
};

struct entry {
    const char *path;
    uint64_t folder;
    struct bytes md5;
};

struct entries {
    struct entry *items;
    size_t count;
};

static struct bytes content_of(const struct object *object, const char *name)
{
    const struct section *section = object_section(object, name);
    if (!section || !(section->flags & SECTION_IS_COMPRESSED))
        return section ? section->content : text_bytes("");
    size_t word = object->wide ? 8 : 4;
    struct bytes packed = bytes_slice(section->content, 3 * word, section->content.size - 3 * word);
    uint64_t size = bytes_number(section->content, word, word, object->big_endian);
    if (bytes_number(section->content, 0, 4, object->big_endian) != COMPRESSED_BY_ZLIB ||
        size > MOST_COMPRESSION * (uint64_t)packed.size)
        return text_bytes("");
    unsigned char *plain = arena_allocate((size_t)size, 1);
    uLongf length = (uLongf)size;
    bool is_whole = uncompress(plain, &length, packed.data, (uLong)packed.size) == Z_OK;
    return (struct bytes){plain, is_whole ? length : 0};
}

static uint64_t take_fixed(struct tables *tables, size_t width)
{
    return bytes_number(reader_take(&tables->header, width), 0, width, tables->object->big_endian);
}

/* In an object file, the offset is a symbol's value plus an addend. */
static uint64_t take_offset(struct tables *tables)
{
    bool big_endian = tables->object->big_endian;
    uint64_t place = (uint64_t)(tables->header.rest.data - tables->lines.data);
    uint64_t offset = take_fixed(tables, tables->offset_bytes);
    struct bytes *rest = &tables->relocations;
    while (rest->size && bytes_number(*rest, 0, 8, big_endian) < place)
        *rest = bytes_slice(*rest, WIDE_ENTRY_BYTES, rest->size - WIDE_ENTRY_BYTES);
    if (!rest->size || bytes_number(*rest, 0, 8, big_endian) != place)
        return offset;
    uint64_t symbol = bytes_number(*rest, 8, 8, big_endian) >> 32;
    return bytes_number(tables->object->symbol_table, symbol * WIDE_ENTRY_BYTES + 8, 8,
                        big_endian) +
           bytes_number(*rest, 16, 8, big_endian);
}

static struct entry take_value(struct tables *tables, uint64_t form)
{
    struct entry value = {.path = ""};
    if (form == FORM_STRING) {
        value.path = bytes_string(tables->header.rest, 0);
        reader_take(&tables->header, text_bytes(value.path).size + 1);
    } else if (form == FORM_STRING_OFFSET) {
        value.path = bytes_string(tables->strings, take_offset(tables));
    } else if (form == FORM_SIXTEEN_BYTES) {
        value.md5 = reader_take(&tables->header, 16);
    } else if (form == FORM_NUMBER) {
        value.folder = reader_number(&tables->header, UINT32_MAX);
    } else {
        value.folder = take_fixed(tables, form == FORM_TWO_BYTES ? 2 : 1);
        tables->header.overrun |= form != FORM_TWO_BYTES && form != FORM_BYTE;
    }
    return value;
}

/* A table describes its columns, and then has its rows. */
static struct entries take_entries(struct tables *tables)
{
    uint64_t columns[MOST_COLUMNS][2];
    size_t column_count = (size_t)take_fixed(tables, 1);
    for (size_t i = 0; i < column_count; i++)
        for (int part = 0; part < 2; part++)
            columns[i][part] = reader_number(&tables->header, UINT32_MAX);
    struct entries entries = {0};
    uint64_t count = reader_number(&tables->header, tables->header.rest.size);
    while (entries.count < count && column_count && !tables->header.overrun) {
        struct entry *entry = ARENA_PUSH(entries.items, entries.count);
        entry->path = "";
        for (size_t i = 0; i < column_count; i++) {
            struct entry value = take_value(tables, columns[i][1]);
            if (columns[i][0] == CONTENT_PATH)
                entry->path = value.path;
            else if (columns[i][0] == CONTENT_FOLDER)
                entry->folder = value.folder;
            else if (columns[i][0] == CONTENT_MD5)
                entry->md5 = value.md5;
        }
    }
    return entries;
}

static void read_header(struct tables *tables, struct source_list *list)
{
    enum {
        SIZES_BYTES = 2,     /* of addresses and segments */
        PARAMETER_BYTES = 5, /* of the line program */
    };
    if (take_fixed(tables, 2) < FIRST_VERSION)
        return;
    reader_take(&tables->header, SIZES_BYTES + tables->offset_bytes + PARAMETER_BYTES);
    reader_take(&tables->header, take_fixed(tables, 1) - 1); /* the lengths of the opcodes */
    struct entries folders = take_entries(tables);
    struct entries files = take_entries(tables);
    for (size_t i = 0; i < files.count && !tables->header.overrun; i++) {
        const struct entry *file = &files.items[i];
        if (!bytes_little(file->md5, 0, 8) || file->folder >= folders.count)
            continue;
        const char *folder = folders.items[file->folder].path;
        if (file->folder)
            folder = path_join(folders.items[0].path, folder);
        *ARENA_PUSH(list->items, list->count) =
            (struct listed_source){path_join(folder, file->path), bytes_little(file->md5, 0, 8)};
    }
}

struct source_list digests_read(const struct object *object)
{
    struct source_list list;
    source_list_take(&(struct bytes){object->file.data, object->file.size}, &list);
    struct tables tables = {.object = object,
                            .lines = content_of(object, ".debug_line"),
                            .strings = content_of(object, ".debug_line_str")};
    if (object->wide && !object->linked)
        tables.relocations = content_of(object, ".rela.debug_line");
    for (struct reader units = {tables.lines, false}; units.rest.size && !units.overrun;) {
        uint64_t size = bytes_number(reader_take(&units, 4), 0, 4, object->big_endian);
        tables.offset_bytes = size == UINT32_MAX ? 8 : 4;
        if (size == UINT32_MAX)
            size = bytes_number(reader_take(&units, 8), 0, 8, object->big_endian);
        tables.header = (struct reader){reader_take(&units, size), false};
        read_header(&tables, &list);
    }
    return list;
}
