/* Finds this process a segment that no other live process writes to. */
#ifndef RUNTIME_LLVM_CLAIM_H
#define RUNTIME_LLVM_CLAIM_H

#include "os/os.h"
#include "runtime/llvm/name.h"

struct claim {
    const struct pcc_name *name;
    bool forked; /* so the run goes on, and the parent has checked the module's files */

    int error;
    struct pcc_file file; /* open, with the segment's lock; give it to pcc_hold */
    uint64_t offset;
    unsigned lock;
    char *view;      /* the segment, mapped */
    uint64_t writer; /* for its note */

    const char *problem, *outcome; /* of the first thing that went wrong on the way, or NULL */

    /* Texts come last, so that a start-up touches few pages. */
    struct pcc_text path; /* on failure, the one at fault */
    struct pcc_text problem_path;
};

enum claim_result {
    CLAIM_MADE,
    CLAIM_DISCARD, /* the name is that of a device, such as /dev/null */
    CLAIM_FAILED,
};

/* The caller sets `name` and `forked`. */
enum claim_result pcc_claim(struct claim *claim);

/* Reports what went wrong on the way to a claim. Call it once the file is closed, as its
 * descriptor may be 2. */
void pcc_claim_report(const struct claim *claim);

/* Locks and maps up to `count` more segments of the claimed file. Returns how many. */
size_t pcc_claim_more(struct claim *claim, char **views, size_t count);

#endif
