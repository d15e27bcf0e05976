/* The functions that a loaded image takes from others, as its relocations name them. */
#ifndef RUNTIME_PROCESS_IMPORTS_H
#define RUNTIME_PROCESS_IMPORTS_H

#include "os/text.h"

#include <link.h>

struct pcc_import {
    const struct dl_phdr_info *image;
    const char *name;
    void (**slot)(void); /* where the image's code finds the function */
    bool is_for_calls;   /* so the loader may fill it in only at the first one */
};

/* Visits those that have one of `names`, until `visit` returns true or is NULL. Returns whether it
 * did. Each name ends in a zero byte, and an empty one ends the list. */
bool pcc_imports_find(const struct dl_phdr_info *image, const char *names,
                      bool (*visit)(const struct pcc_import *import));

/* The same for its own functions, where it lets the loader choose them. */
bool pcc_imports_find_own(const struct dl_phdr_info *image, const char *names,
                          bool (*visit)(const struct pcc_import *import));

/* Whether the slot still leads to the loader, by way of the image itself. */
bool pcc_import_is_unbound(const struct pcc_import *import);

/* Makes the image call another function. The loader must have finished with the image. */
void pcc_import_rebind(const struct pcc_import *import, void (*function)(void));

/* Whether it is one of the toolchain's own libraries. These start threads only by the calls that
 * they import or offer, leave GS alone, and load no code that does otherwise. */
bool pcc_image_is_toolchains(const struct dl_phdr_info *image);

#endif
