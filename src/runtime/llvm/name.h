/* File name patterns, as in LLVM_PROFILE_FILE. */
#ifndef RUNTIME_LLVM_NAME_H
#define RUNTIME_LLVM_NAME_H

#include "os/text.h"

/* How many processes can each count on their own under one name. */
enum {
    MAX_WRITERS = 256
};

struct pcc_name {
    unsigned pool;           /* how many files %m may use; 0 without it */
    bool accumulates;        /* a new run adds to the file and does not replace it */
    bool has_process;        /* the pattern has %p */
    uint32_t process;        /* what that stands for; 0 for the calling process */
    bool says_continuous;    /* the pattern has %c */
    struct pcc_text pattern; /* absolute, with only %p, %m and %% left to expand */
    struct pcc_text anchor;  /* the folder that was put in front of a relative name */
};

/* A malformed pattern is reported, and default.profraw takes its place. */
void pcc_name_parse(struct pcc_name *name, const char *pattern, bool explicit_build);

/* The name of exactly this file, whose content is kept. */
void pcc_name_literal(struct pcc_name *name, const char *path);

/* The index-th file. Without %m, those after the first are NAME.1.profraw and so on. */
void pcc_name_expand(const struct pcc_name *name, unsigned index, struct pcc_text *path);

#endif
