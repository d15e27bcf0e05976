/* The life of a module's profile: start-up, fork, a change of file, and the end. */
#ifndef RUNTIME_LLVM_PROFILE_H
#define RUNTIME_LLVM_PROFILE_H

#include "runtime/llvm/claim.h"

struct pcc_profile {
    char *view; /* the live segment, or NULL. Running functions hold addresses inside it */
    intptr_t hold;
    bool usable;   /* the module has counters, in a known format */
    bool overlaid; /* the segment is also mapped over the module's own sections */

    /* Set before start-up by the runtime's optional parts. */
    bool explicit_build;
    void (*on_segment)(const char *segment); /* before it has new counts; NULL on unloading */

    struct pcc_name name;
    struct pcc_text path;
};

extern struct pcc_profile pcc_profile;

/* Claims a segment under `name`. Reports a failure, with `outcome`, and returns NULL. */
struct claim *pcc_profile_claim(const struct pcc_name *name, bool forked, const char *outcome);

/* Makes the claimed segment the live one. */
void pcc_profile_adopt(struct claim *claim);

#endif
