#include "tool/read/covmap/mapping.h"

#include "base/arena.h"
#include "binary/bitcode.h"
#include "binary/bytes.h"
#include "binary/macho.h"
#include "binary/md5.h"
#include "format/sections.h"
#include "format/versions.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    UNIT_HEADER_BYTES = 16, /* an unused word, the size of the files, another, and the version */
    FUNCTION_HEADER_BYTES = 28, /* the name's hash, the size, the structure's hash, the unit's */
    ALIGNMENT = 8,
    MOST_COMPRESSION = 1032 /* that zlib can reach */
};

/* A COFF object has COFF_MIDDLE after a section's name, and the repair for GNU ld adds more. */
static bool is_named(const struct section *section, const char *elf, const char *coff)
{
    return text_equal(section->name, elf) || text_starts(section->name, coff);
}

static uint64_t number_at(const struct mapping *mapping, struct bytes bytes, uint64_t at,
                          size_t width)
{
    return bytes_number(bytes, at, width, mapping->object.big_endian);
}

/* Moves on from `end` to the next entry, past any padding of the linker's. */
static uint64_t next_entry(struct bytes section, uint64_t end)
{
    end = (end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    while (end < section.size && !bytes_little(section, end, ALIGNMENT))
        end += ALIGNMENT;
    return end;
}

/* The header numbers versions from 0, and LLVM's documents from 1. */
static const char *find_units(struct mapping *mapping, struct bytes section)
{
    for (uint64_t at = next_entry(section, 0); at < section.size;) {
        uint64_t version = number_at(mapping, section, at + 12, 4);
        struct bytes files =
            bytes_slice(section, at + UNIT_HEADER_BYTES, number_at(mapping, section, at + 4, 4));
        if (!files.size || version >= UINT8_MAX)
            return MAPPING_DAMAGED;
        if (version < MAPPING_OLDEST || version > MAPPING_NEWEST)
            return text_format("its coverage mapping has version %d, and profcc reads %d to %d, "
                               "those of " KNOWN_CLANGS "; use its own compiler's llvm-cov%s",
                               (int)version + 1, MAPPING_OLDEST + 1, MAPPING_NEWEST + 1,
                               version > MAPPING_NEWEST ? ", or a later profcc" : "");
        *ARENA_PUSH(mapping->units, mapping->unit_count) =
            (struct mapped_unit){.reference = md5_prefix(files), .encoded = files};
        at = next_entry(section, at + UNIT_HEADER_BYTES + files.size);
    }
    return NULL;
}

const char *mapping_open(struct bytes file, struct mapping *mapping)
{
    *mapping = (struct mapping){.object = object_read(file)};
    struct object *object = &mapping->object;
    if (object->format != OBJECT_ELF && object->format != OBJECT_COFF && !macho_read(object) &&
        !bitcode_read(object))
        return "profcc reads coverage mappings only in ELF, COFF and Mach-O files; use llvm-cov";
    if (!object->section_count)
        return "it is cut short or damaged, or has been stripped of its sections";
    for (size_t i = 0; i < object->section_count; i++) {
        const struct section *section = &object->sections[i];
        const char *problem = NULL;
        if (is_named(section, ELF_COVERAGE_UNITS, COFF_COVERAGE_UNITS))
            problem = section->size && !section->content.size
                          ? MAPPING_DAMAGED
                          : find_units(mapping, section->content);
        mapping->is_unreadable = problem;
        if (problem)
            return problem;
        if (is_named(section, ELF_NAMES, COFF_NAMES))
            mapping->names = section->content;
        mapping->is_correlated |=
            is_named(section, ELF_CORRELATED_RECORDS, COFF_CORRELATED_RECORDS);
    }
    return NULL;
}

/* Takes a size, a compressed size or 0, and the data. The result is in the arena, before a NUL. */
static struct bytes take_compressed(struct reader *reader)
{
    uint64_t size = reader_number(reader, MOST_COMPRESSION * (uint64_t)reader->rest.size);
    uint64_t compressed = reader_number(reader, UINT32_MAX);
    struct bytes stored = reader_take(reader, compressed ? compressed : size);
    if (!compressed || reader->overrun)
        return (struct bytes){(void *)text_copy((const char *)stored.data, stored.size),
                              stored.size};
    unsigned char *plain = arena_allocate((size_t)size + 1, 1);
    uLongf length = (uLongf)size;
    reader->overrun =
        uncompress(plain, &length, stored.data, (uLong)stored.size) != Z_OK || length != size;
    return (struct bytes){plain, reader->overrun ? 0 : (size_t)size};
}

static bool read_files(struct mapped_unit *unit)
{
    struct reader reader = {unit->encoded, false};
    uint64_t count = reader_number(&reader, UINT32_MAX);
    struct reader files = {take_compressed(&reader), false};
    while (count-- && !files.overrun) {
        struct bytes name = reader_take(&files, reader_number(&files, UINT32_MAX));
        list_add(&unit->files, bytes_field(name, 0, name.size));
    }
    return !reader.overrun && !files.overrun && unit->files.count;
}

static int compare_references(const void *left, const void *right)
{
    return order_of(((const struct mapped_unit *)left)->reference,
                    ((const struct mapped_unit *)right)->reference);
}

static bool find_functions(struct mapping *mapping, struct bytes section,
                           struct mapped_unit *sorted)
{
    for (uint64_t at = next_entry(section, 0); at < section.size;) {
        struct mapped_unit key = {.reference = number_at(mapping, section, at + 20, 8)};
        struct mapped_unit *unit =
            bsearch(&key, sorted, mapping->unit_count, sizeof key, compare_references);
        struct bytes encoded = bytes_slice(section, at + FUNCTION_HEADER_BYTES,
                                           number_at(mapping, section, at + 8, 4));
        if (!unit || !encoded.size || (!unit->files.count && !read_files(unit)))
            return false;
        *ARENA_PUSH(mapping->functions, mapping->function_count) =
            (struct mapped_function){number_at(mapping, section, at, 8),
                                     number_at(mapping, section, at + 12, 8), unit, encoded};
        at = next_entry(section, at + FUNCTION_HEADER_BYTES + encoded.size);
    }
    return true;
}

const char *mapping_read_functions(struct mapping *mapping)
{
    const struct object *object = &mapping->object;
    struct mapped_unit *sorted = arena_allocate(mapping->unit_count, sizeof *sorted);
    for (size_t i = 0; i < mapping->unit_count; i++)
        sorted[i] = mapping->units[i];
    array_sort(sorted, mapping->unit_count, sizeof *sorted, compare_references);
    for (size_t i = 0; i < object->section_count; i++) {
        const struct section *section = &object->sections[i];
        if (is_named(section, ELF_COVERAGE_FUNCTIONS, COFF_COVERAGE_FUNCTIONS) &&
            ((section->size && !section->content.size) ||
             !find_functions(mapping, section->content, sorted)))
            return MAPPING_DAMAGED;
    }
    return NULL;
}

bool mapping_has_function(const struct mapping *mapping, bool (*test)(const void *, uint64_t),
                          const void *context)
{
    const struct object *object = &mapping->object;
    for (size_t i = 0; i < object->section_count; i++) {
        struct bytes section = object->sections[i].content;
        if (!is_named(&object->sections[i], ELF_COVERAGE_FUNCTIONS, COFF_COVERAGE_FUNCTIONS))
            continue;
        for (uint64_t at = next_entry(section, 0); at < section.size;
             at = next_entry(section,
                             at + FUNCTION_HEADER_BYTES + number_at(mapping, section, at + 8, 4)))
            if (test(context, number_at(mapping, section, at, 8)))
                return true;
    }
    return false;
}

/* It has one file, no expression, and one region whose count is always 0. */
bool mapping_is_unused(const struct mapped_function *function)
{
    struct reader reader = {function->encoded, false};
    bool has_one_file = reader_number(&reader, UINT32_MAX) == 1;
    reader_number(&reader, UINT32_MAX);
    return !function->structure_hash && has_one_file && !reader_number(&reader, UINT32_MAX) &&
           reader_number(&reader, UINT32_MAX) >= 1 && !reader_number(&reader, UINT32_MAX);
}

static int compare_hashes(const void *left, const void *right)
{
    return order_of(((const struct hashed_name *)left)->hash,
                    ((const struct hashed_name *)right)->hash);
}

bool names_read(struct bytes section, struct names *names)
{
    *names = (struct names){0};
    struct reader reader = {section, false};
    while (reader.rest.size && !reader.overrun) {
        if (!*reader.rest.data) {
            reader_take(&reader, 1);
            continue;
        }
        struct bytes unit = take_compressed(&reader);
        for (size_t at = 0, length; at < unit.size; at += length + 1) {
            char *name = (char *)unit.data + at;
            length = strcspn(name, "\1");
            name[length] = '\0';
            *ARENA_PUSH(names->items, names->count) =
                (struct hashed_name){md5_prefix((struct bytes){unit.data + at, length}), name};
        }
    }
    array_sort(names->items, names->count, sizeof *names->items, compare_hashes);
    return !reader.overrun;
}

const char *names_find(struct names names, uint64_t hash)
{
    struct hashed_name key = {.hash = hash};
    const struct hashed_name *found =
        names.count ? bsearch(&key, names.items, names.count, sizeof key, compare_hashes) : NULL;
    return found ? found->name : NULL;
}

/* A method of Objective-C has colons of its own. */
const char *name_without_unit(const char *name)
{
    const char *plain = name;
    for (; *name && !((*name == '-' || *name == '+') && name[1] == '['); name++)
        if (*name == ':' || *name == ';')
            plain = name + 1;
    return plain;
}

/* The first crate in a symbol is the one that defines the function. */
bool name_is_documentation_test(const char *name)
{
    const char *crate = text_starts(name, "_R") ? strstr(name, "Cs") : NULL;
    crate = crate ? strchr(crate, '_') : NULL;
    return crate && text_matches_any(crate, "_8rust_out* _??doctest_bundle_* _??doctest_runner_*");
}
