#include "binary/dependencies.h"

#include "binary/bytes.h"

enum {
    ELF_MACHINE = 18, /* offset in the file's header */
    SECTION_DYNAMIC = 6,
    TAG_NEEDED = 1,
    TAG_RPATH = 15,
    TAG_RUNPATH = 29,
    PE_HEADER = 0x3c, /* where its offset is */
    PE_OPTIONAL_HEADER = 24,
    PE_WIDE_MAGIC = 0x20b,
    IMPORT_ENTRY_BYTES = 20,
    IMPORT_NAME = 12
};

static void add_elf_dependencies(const struct object *object, const struct section *dynamic,
                                 struct dependencies *dependencies)
{
    size_t word = object->wide ? 8 : 4;
    for (size_t at = 0; at < dynamic->content.size; at += 2 * word) {
        uint64_t tag = bytes_number(dynamic->content, at, word, object->big_endian);
        uint64_t value = bytes_number(dynamic->content, at + word, word, object->big_endian);
        if (tag != TAG_NEEDED && tag != TAG_RPATH && tag != TAG_RUNPATH)
            continue;
        const char *text = bytes_string(object->sections[dynamic->link].content, value);
        if (tag == TAG_NEEDED && *text)
            list_add(&dependencies->libraries, text);
        else if (tag != TAG_NEEDED)
            *(tag == TAG_RPATH ? &dependencies->inherited_path : &dependencies->own_path) = text;
    }
}

/* From an address in the image to the end of its section. */
static struct bytes image_at(const struct object *object, uint64_t address)
{
    for (size_t i = 0; i < object->section_count; i++) {
        struct bytes content = object->sections[i].content;
        uint64_t offset = address - object->sections[i].address;
        if (offset < content.size)
            return bytes_slice(content, offset, content.size - offset);
    }
    return text_bytes("");
}

static void add_pe_dependencies(const struct object *object, struct dependencies *dependencies)
{
    uint64_t header = bytes_little(object->file, PE_HEADER, 4) + PE_OPTIONAL_HEADER;
    bool wide = bytes_little(object->file, header, 2) == PE_WIDE_MAGIC;
    struct bytes imports =
        image_at(object, bytes_little(object->file, header + (wide ? 120 : 104), 4));
    for (size_t at = IMPORT_NAME; bytes_little(imports, at, 4); at += IMPORT_ENTRY_BYTES) {
        const char *name = bytes_string(image_at(object, bytes_little(imports, at, 4)), 0);
        if (!*name)
            break;
        list_add(&dependencies->libraries, name);
    }
}

struct dependencies object_dependencies(const struct object *object)
{
    struct dependencies dependencies = {0};
    if (object->format == OBJECT_COFF && object->linked)
        add_pe_dependencies(object, &dependencies);
    for (size_t i = 0; i < object->section_count; i++) {
        const struct section *section = &object->sections[i];
        if (section->type == SECTION_DYNAMIC && section->link < object->section_count) {
            add_elf_dependencies(object, section, &dependencies);
            break;
        }
    }
    return dependencies;
}

static uint64_t machine_of(const struct object *object)
{
    bool elf = object->format == OBJECT_ELF;
    return bytes_little(object->file,
                        elf ? ELF_MACHINE : bytes_little(object->file, PE_HEADER, 4) + 4, 2);
}

bool object_is_for_same_machine(const struct object *one, const struct object *other)
{
    return one->format == other->format && one->wide == other->wide &&
           machine_of(one) == machine_of(other);
}

/* A program that may be anywhere in memory has an interpreter, unless it needs no library. */
bool object_is_library(const struct object *object)
{
    enum {
        PE_FLAGS = 22,
        PE_IS_LIBRARY = 0x2000,
        MACHO_TYPE = 12,
        MACHO_PROGRAM = 2
    };
    struct bytes file = object->file;
    if (object->format == OBJECT_ELF)
        return !object_section(object, ".interp") && object_dependencies(object).libraries.count;
    if (object->format == OBJECT_COFF)
        return bytes_little(file, bytes_little(file, PE_HEADER, 4) + PE_FLAGS, 2) & PE_IS_LIBRARY;
    return bytes_little(file, MACHO_TYPE, 4) != MACHO_PROGRAM;
}
