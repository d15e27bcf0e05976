/* Programs and libraries on disk, and what their addresses mean. Each file is opened once, and each
 * address is looked up once, for all processes. */
#ifndef TOOL_DEATH_OBSERVE_IMAGES_H
#define TOOL_DEATH_OBSERVE_IMAGES_H

#include "tool/death/observe/memory_map.h"

#include <elfutils/libdwfl.h>

struct image;

/* NULL if the file cannot be read. `thread` has the module mapped. */
struct image *image_open(const struct mapped_module *module, int thread);

/* A reference of the caller's own, for elf_end. */
Elf *image_share(const struct image *image);

/* For a libdw session that is not to search for files of debug information. */
int image_find_no_lines(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found);

/* Whether profcc's runtime is in it. */
bool image_is_instrumented(const struct image *image);

/* NULL if it has no debug information. */
Dwarf *image_lines(struct image *image);

/* `address` is as in the file. Only an instrumented image gets positions without `wants_lines`. */
const struct code_site *image_site(struct image *image, uint64_t address, bool is_call,
                                   bool wants_lines);

#endif
