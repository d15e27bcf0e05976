#include "driver/toolchain/repair.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "binary/coff.h"
#include "format/hash.h"
#include "format/sections.h"

#include <inttypes.h>
#include <string.h>

#define FLAG_DATA 0x40U
#define FLAG_COMDAT 0x1000U
#define FLAG_DISCARDABLE 0x02000000U
#define FLAG_READABLE 0x40000000U

enum {
    SELECT_NO_DUPLICATES = 1,
    SELECT_ANY = 2,
    SELECT_ASSOCIATIVE = 5
};
enum {
    AUXILIARY_PARENT = 12,
    AUXILIARY_SELECTION = 14,
    AUXILIARY_PARENT_HIGH = 16
};
enum {
    LARGEST_NAME_OFFSET = 9999999
};

/* A COMDAT section's first symbol describes it, and its second is the key. */
struct comdat {
    const struct symbol *description, *key;
};

struct repair {
    const char *name;
    struct object object;
    struct comdat *comdats; /* by section number */
    struct buffer copy;     /* ends with the string table, which grows */
    size_t strings;
};

static bool is_profile_section(const struct section *section)
{
    return text_matches_any(section->name, COFF_PROFILE_PATTERNS);
}

static void find_comdats(struct repair *repair)
{
    struct symbols symbols = object_symbols(&repair->object);
    repair->comdats = arena_allocate(repair->object.section_count + 1, sizeof *repair->comdats);
    for (size_t i = 0; i < symbols.count; i++) {
        const struct symbol *symbol = &symbols.items[i];
        if (symbol->section == 0 || symbol->section > repair->object.section_count)
            continue;
        struct comdat *comdat = &repair->comdats[symbol->section];
        if (comdat->description && !comdat->key)
            comdat->key = symbol;
        else if (!comdat->description &&
                 symbol->entry + 2 * coff_symbol_size(&repair->object) <= repair->strings)
            comdat->description = symbol;
    }
}

static size_t auxiliary(const struct repair *repair, const struct comdat *comdat)
{
    return comdat->description->entry + coff_symbol_size(&repair->object);
}

static uint64_t selection(const struct repair *repair, const struct comdat *comdat)
{
    return bytes_little(repair->object.file, auxiliary(repair, comdat) + AUXILIARY_SELECTION, 1);
}

/* The symbol by which other objects' copies of this section are known; NULL if it can have none. */
static const struct symbol *shared_key(const struct repair *repair, const struct comdat *comdat)
{
    if (selection(repair, comdat) == SELECT_ASSOCIATIVE) {
        struct bytes file = repair->object.file;
        size_t entry = auxiliary(repair, comdat);
        uint64_t parent = bytes_little(file, entry + AUXILIARY_PARENT, 2);
        if (repair->object.wide)
            parent |= bytes_little(file, entry + AUXILIARY_PARENT_HIGH, 2) << 16;
        comdat = &repair->comdats[parent <= repair->object.section_count ? parent : 0];
    }
    bool shared =
        comdat->key && comdat->key->global && selection(repair, comdat) != SELECT_NO_DUPLICATES;
    return shared ? comdat->key : NULL;
}

/* GNU ld takes the text after "$" for the key, so it would keep one "$M" section of them all.
 * It also never drops an associative section along with its parent. */
static void give_own_name(struct repair *repair, const struct section *section,
                          const struct comdat *comdat, const struct symbol *key)
{
    size_t offset = repair->copy.size - repair->strings;
    if (offset > LARGEST_NAME_OFFSET)
        fail("%s has too many symbols for GNU ld to link with a profile; use -fuse-ld=lld",
             repair->name);
    const char *name =
        text_format("%s%016" PRIx64, section->name, hash_bytes(0, key->name, strlen(key->name)));
    buffer_add(&repair->copy, name, strlen(name) + 1);

    char *bytes = repair->copy.data;
    const char *reference = text_format("/%zu", offset);
    memset(bytes + section->header, 0, COFF_NAME_SIZE);
    for (size_t i = 0; reference[i]; i++)
        bytes[section->header + i] = reference[i];
    bytes_store(bytes + comdat->description->entry, (uint64_t)offset << 32, COFF_NAME_SIZE, false);
    bytes[auxiliary(repair, comdat) + AUXILIARY_SELECTION] = SELECT_ANY;
}

static void repair_section(struct repair *repair, size_t index)
{
    const struct section *section = &repair->object.sections[index];
    const struct comdat *comdat = &repair->comdats[index + 1];
    /* Without a content flag, GNU ld gives a section no address, and the program cannot start. */
    uint64_t flags = (section->flags | FLAG_DATA | FLAG_READABLE) & ~(uint64_t)FLAG_DISCARDABLE;
    if (flags & FLAG_COMDAT && comdat->description) {
        const struct symbol *key = shared_key(repair, comdat);
        if (key)
            give_own_name(repair, section, comdat, key);
        else
            flags &= ~(uint64_t)FLAG_COMDAT;
    }
    bytes_store(repair->copy.data + section->header + COFF_SECTION_FLAGS, flags, 4, false);
}

struct bytes repair_object(struct bytes file, const char *name)
{
    struct repair repair = {.name = name, .object = object_read(file)};
    const struct object *object = &repair.object;
    bool instrumented = false;
    for (size_t i = 0; i < object->section_count; i++)
        instrumented |= is_profile_section(&object->sections[i]);
    if (object->format != OBJECT_COFF || object->linked || !instrumented)
        return file;
    if (object->strings.size < 4 ||
        object->strings.data + object->strings.size != file.data + file.size)
        fail("%s is damaged: it does not end with its string table", name);

    repair.strings = file.size - object->strings.size;
    buffer_add(&repair.copy, file.data, file.size);
    find_comdats(&repair);
    for (size_t i = 0; i < object->section_count; i++)
        if (is_profile_section(&object->sections[i]))
            repair_section(&repair, i);
    bytes_store(repair.copy.data + repair.strings, repair.copy.size - repair.strings, 4, false);
    return buffer_bytes(&repair.copy);
}
