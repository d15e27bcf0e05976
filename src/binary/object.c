#include "binary/object.h"

#include "binary/bytes.h"

struct object object_read(struct bytes file)
{
    struct object object = {.file = file};
    if (bytes_start_with(file, "BC\xc0\xde") || bytes_start_with(file, "\xde\xc0\x17\x0b"))
        object.format = OBJECT_BITCODE;
    else if (elf_read(&object))
        object.format = OBJECT_ELF;
    else if (coff_read(&object))
        object.format = OBJECT_COFF;
    return object;
}

struct symbols object_symbols(const struct object *object)
{
    if (object->format == OBJECT_ELF)
        return elf_symbols(object);
    return object->format == OBJECT_COFF ? coff_symbols(object) : (struct symbols){0};
}

const struct section *object_section(const struct object *object, const char *name)
{
    for (size_t i = 0; i < object->section_count; i++)
        if (text_equal(object->sections[i].name, name))
            return &object->sections[i];
    return NULL;
}

struct bytes object_build_id(const struct object *object)
{
    enum {
        ID_OFFSET = 16 /* in the note, after three words and "GNU" */
    };
    const struct section *note = object_section(object, ".note.gnu.build-id");
    return note ? bytes_slice(note->content, ID_OFFSET,
                              bytes_number(note->content, 4, 4, object->big_endian))
                : text_bytes("");
}
