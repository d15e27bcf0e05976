#include "binary/bitcode.h"

#include "base/arena.h"
#include "binary/bitstream.h"
#include "binary/bytes.h"
#include "format/sections.h"

#include <string.h>

enum {
    BLOCK_INFORMATION = 0,
    BLOCK_MODULE = 8,
    BLOCK_CONSTANTS = 11,
    MODULE_SECTION_NAME = 5,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION = 8,
    MODULE_ALIAS = 14,
    MODULE_INDIRECT_FUNCTION = 15,
    VARIABLE_VALUE = 4,   /* 1 more than the number of its constant */
    VARIABLE_SECTION = 7, /* 1 more than the number of its name */
    CONSTANT_TYPE = 1,
    CONSTANT_INTEGER = 4,
    CONSTANT_AGGREGATE = 7,
    CONSTANT_STRING = 8,
    CONSTANT_C_STRING = 9,
    WRAPPER_OFFSET = 8, /* where Apple's header says that the bitcode starts */
    ALIGNMENT = 8
};

/* Values are numbered in the order of their records: first the globals, and then the constants. */
struct module {
    struct bit_record *values;
    size_t count, global_count;
    struct list section_names;
};

static struct bytes text_of(const struct bit_record *record)
{
    unsigned char *text = arena_allocate(record->count + 1, 1);
    for (size_t i = 0; i < record->count; i++)
        text[i] = (unsigned char)record->fields[i];
    return (struct bytes){text, record->count + (record->code == CONSTANT_C_STRING)};
}

static void read_module(struct bitstream *stream, struct module *module)
{
    struct bit_record shared = {0};
    for (struct bit_record record; bitstream_next(stream, &record);) {
        if (record.is_block && record.code == BLOCK_INFORMATION)
            shared = record;
        if (record.is_block && record.code == BLOCK_CONSTANTS) {
            struct bitstream constants = bitstream_enter(&record, &shared);
            while (bitstream_next(&constants, &record))
                if (!record.is_block && record.code != CONSTANT_TYPE)
                    *ARENA_PUSH(module->values, module->count) = record;
            return;
        }
        if (record.is_block)
            continue;
        if (record.code == MODULE_SECTION_NAME)
            list_add(&module->section_names, (const char *)text_of(&record).data);
        if (record.code == MODULE_VARIABLE || record.code == MODULE_FUNCTION ||
            record.code == MODULE_ALIAS || record.code == MODULE_INDIRECT_FUNCTION)
            *ARENA_PUSH(module->values, module->count) = record;
        module->global_count = module->count;
    }
}

/* `widths` has a digit for each number that is still to come. Any other constant is 0. */
static void add_constant(struct buffer *content, const struct module *module, uint64_t index,
                         const char **widths, int depth)
{
    if (index < module->global_count || index >= module->count)
        return;
    const struct bit_record *value = &module->values[index];
    if (value->code == CONSTANT_STRING || value->code == CONSTANT_C_STRING) {
        struct bytes text = text_of(value);
        buffer_add(content, text.data, text.size);
    } else if (value->code == CONSTANT_AGGREGATE) {
        for (size_t i = 0; i < value->count && i <= strlen("8488") && depth < 2; i++)
            add_constant(content, module, value->fields[i], widths, depth + 1);
    } else if (**widths) {
        uint64_t folded = value->code == CONSTANT_INTEGER && value->count ? value->fields[0] : 0;
        unsigned char number[sizeof folded];
        size_t width = (size_t)(*(*widths)++ - '0');
        bytes_store(number, folded & 1 ? 0 - (folded >> 1) : folded >> 1, width, false);
        buffer_add(content, number, width);
    }
}

static struct section gather(const struct module *module, const char *name, const char *coff,
                             const char *widths, size_t most)
{
    struct buffer content = {0};
    for (const struct bit_record *global = module->values;
         global < module->values + module->global_count && content.size <= most; global++) {
        if (global->code != MODULE_VARIABLE || global->count <= VARIABLE_SECTION ||
            global->fields[VARIABLE_SECTION] - 1 >= module->section_names.count)
            continue;
        const char *section = module->section_names.items[global->fields[VARIABLE_SECTION] - 1];
        const char *rest = widths;
        if (!text_ends(section, name) && !text_starts(section, coff))
            continue;
        add_constant(&content, module, global->fields[VARIABLE_VALUE] - 1, &rest, 0);
        buffer_add_zeros(&content, -content.size % ALIGNMENT);
    }
    return (struct section){.name = name, .content = buffer_bytes(&content), .size = content.size};
}

bool bitcode_read(struct object *object)
{
    struct bytes file = object->file;
    if (bytes_start_with(file, "\xde\xc0\x17\x0b"))
        file = bytes_slice(file, bytes_little(file, WRAPPER_OFFSET, 4),
                           bytes_little(file, WRAPPER_OFFSET + 4, 4));
    if (!bytes_start_with(file, "BC\xc0\xde"))
        return false;
    struct bitstream top = bitstream_open(bytes_slice(file, 4, file.size - 4));
    struct module module = {0};
    for (struct bit_record record; !module.count && bitstream_next(&top, &record);) {
        struct bitstream inner = bitstream_enter(&record, NULL);
        if (record.is_block && record.code == BLOCK_MODULE)
            read_module(&inner, &module);
    }
    size_t most = ALIGNMENT * file.size;
    struct section sections[] = {
        gather(&module, ELF_COVERAGE_UNITS, COFF_COVERAGE_UNITS, "4444", most),
        gather(&module, ELF_COVERAGE_FUNCTIONS, COFF_COVERAGE_FUNCTIONS, "8488", most),
        gather(&module, ELF_NAMES, COFF_NAMES, "", most)};
    object->section_count = COUNT_OF(sections);
    object->sections = memcpy(arena_allocate(1, sizeof sections), sections, sizeof sections);
    return true;
}
