/* Changes the prefixes of a module's increments in memory: see format/increments.h. Other threads
 * may be running them. Any module's copy of these calls serves any module. */
#ifndef RUNTIME_PROCESS_PREFIXES_H
#define RUNTIME_PROCESS_PREFIXES_H

#include "format/increments.h"
#include "os/os.h"

struct pcc_increments {
    const struct increment_proof *proof;
    char *counters; /* whole pages */
    size_t counter_bytes;
    char *segment; /* of the code */
    size_t segment_bytes;

    /* Maps the module's part of a thread's set over `address`. Sets come in the order of their
     * indexes, from 0 in each process. Other threads may be running. It is NULL
     * once the module's code is to stay atomic. */
    bool (*map_set)(uint32_t index, char *address);
    uint32_t set_count;

    uint32_t *offsets; /* while the prefixes are gs */
    uint32_t mutex;    /* it comes after every other */
};

/* Defines the module's note. Its counters lie between two symbols; with "1b" for both, in LLVM's
 * section. */
#if defined __x86_64__ && defined __LP64__
#define PCC_PROOF(counters, counters_end)                                                          \
    __asm__(".pushsection .note.profcc,\"a\",%note\n.balign 4\n"                                   \
            ".long 7, 32, " PCC_TEXT_OF(                                                           \
                PROOF_NOTE_TYPE) "\n.asciz \"profcc\"\n.balign 4\n"                                \
                                 "1: .long " PCC_TEXT_OF(                                          \
                                     PROOF_VERSION) ", 0, " counters " - 1b, " counters_end        \
                                                    " - 1b\n"                                      \
                                                    ".long 0, 0, 0, 0\n.popsection\n")
#else
#define PCC_PROOF(counters, counters_end) _Static_assert(1, "only x86-64 has a proof")
#endif
#define PCC_TEXT_OF(number) PCC_QUOTED(number)
#define PCC_QUOTED(text) #text

/* Fills in the calling module's proof and segment. False unless its link has made a proof. */
bool pcc_prefixes_find(struct pcc_increments *increments);

/* The first does nothing unless the code is as the link saw it. The second is false if the code is
 * still not atomic. */
void pcc_prefixes_use_gs(struct pcc_increments *increments);
bool pcc_prefixes_use_lock(struct pcc_increments *increments);

static inline bool pcc_prefixes_are_gs(const struct pcc_increments *increments)
{
    return increments->offsets != NULL;
}

#endif
