#include "binary/macho.h"

#include "base/arena.h"
#include "binary/bytes.h"

#define MAGIC_32 0xfeedfaceU
#define MAGIC_64 0xfeedfacfU
#define UNIVERSAL_32 0xcafebabeU
#define UNIVERSAL_64 0xcafebabfU

enum {
    TYPE_OBJECT = 1,
    COMMAND_SEGMENT_32 = 1,
    COMMAND_SEGMENT_64 = 0x19,
    NAME_BYTES = 16,
    MOST_SLICES = 32 /* Java's classes have the same magic, and then a larger number */
};

struct bytes macho_slice(struct bytes file, size_t index)
{
    uint64_t magic = bytes_number(file, 0, 4, true);
    uint64_t count = bytes_number(file, 4, 4, true);
    if ((magic != UNIVERSAL_32 && magic != UNIVERSAL_64) || count > MOST_SLICES)
        return index ? text_bytes("") : file;
    size_t word = magic == UNIVERSAL_64 ? 8 : 4;
    uint64_t offset = 16 + index * (8 + 3 * word);
    return bytes_slice(file, bytes_number(file, offset, word, true),
                       index < count ? bytes_number(file, offset + word, word, true) : 0);
}

static void read_segment(struct object *object, struct bytes command)
{
    size_t word = object->wide ? 8 : 4;
    size_t header_bytes = 56 + 3 * word;
    uint64_t count = bytes_little(command, 32 + 4 * word, 4);
    for (size_t at = 40 + 4 * word; count-- && at + header_bytes <= command.size;
         at += header_bytes) {
        uint64_t size = bytes_little(command, at + 32 + word, word);
        uint64_t offset = bytes_little(command, at + 32 + 2 * word, 4);
        *ARENA_PUSH(object->sections, object->section_count) =
            (struct section){.name = bytes_field(command, at, NAME_BYTES),
                             .content = bytes_slice(object->file, offset, offset ? size : 0),
                             .address = bytes_little(command, at + 32, word),
                             .size = size};
    }
}

bool macho_read(struct object *object)
{
    struct bytes file = object->file;
    uint64_t magic = bytes_little(file, 0, 4);
    if (magic != MAGIC_32 && magic != MAGIC_64)
        return false;
    object->wide = magic == MAGIC_64;
    object->linked = bytes_little(file, 12, 4) != TYPE_OBJECT;
    struct bytes commands = bytes_slice(file, object->wide ? 32 : 28, bytes_little(file, 20, 4));
    for (uint64_t size; (size = bytes_little(commands, 4, 4)) >= 8;) {
        if (bytes_little(commands, 0, 4) ==
            (object->wide ? COMMAND_SEGMENT_64 : COMMAND_SEGMENT_32))
            read_segment(object, bytes_slice(commands, 0, size));
        commands = bytes_slice(commands, size, commands.size - size);
    }
    return true;
}
