/* Sections and symbols of ELF and COFF files. The readers trust nothing: whatever lies outside
 * the file is left out. Results point into the given bytes or into the arena. */
#ifndef BINARY_OBJECT_H
#define BINARY_OBJECT_H

#include "base/text.h"

enum object_format {
    OBJECT_UNKNOWN,
    OBJECT_ELF,
    OBJECT_COFF,
    OBJECT_BITCODE
};

struct section {
    const char *name;
    struct bytes content; /* empty when the file holds none */
    uint64_t address, size;
    uint32_t type, link; /* ELF only */
    uint64_t flags;
    size_t header; /* file offset of the section's header */
};

struct symbol {
    const char *name;
    bool global, defined;
    uint32_t section; /* as numbered in the format, from 1 */
    uint64_t value;
    size_t entry; /* file offset of the symbol's entry */
};

struct object {
    struct bytes file;
    enum object_format format;
    bool linked;     /* a program or shared library, not an input to the linker */
    bool big_endian; /* ELF only */
    bool wide;       /* 64-bit ELF, or COFF with 32-bit section numbers ("bigobj") */
    struct section *sections;
    size_t section_count;
    struct bytes symbol_table, strings;
};

struct symbols {
    struct symbol *items;
    size_t count;
};

struct object object_read(struct bytes file);
struct symbols object_symbols(const struct object *object);

/* NULL if there is none of that name. */
const struct section *object_section(const struct object *object, const char *name);

/* Empty if it has none. */
struct bytes object_build_id(const struct object *object);

/* Per-format halves of the calls above. The readers return false for another format. */
bool elf_read(struct object *object);
struct symbols elf_symbols(const struct object *object);
bool coff_read(struct object *object);
struct symbols coff_symbols(const struct object *object);

#endif
