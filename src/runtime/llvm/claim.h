/* Finds this process a segment that no other live process writes to. */
#ifndef RUNTIME_LLVM_CLAIM_H
#define RUNTIME_LLVM_CLAIM_H

#include "os/os.h"
#include "runtime/llvm/name.h"

struct claim {
    const struct pcc_name *name;
    bool forked;  /* so the run goes on, and the parent has checked the module's files */
    bool by_copy; /* read the segment into memory, for pcc_claim_write_back, and do not map it */

    int error;
    bool unmappable;      /* the error came from mapping the file */
    bool shared;          /* another process writes to the segment too */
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

/* The caller sets `name`, `forked` and `by_copy`. */
enum claim_result pcc_claim(struct claim *claim);

/* Claims one more segment in the file at `path`, which this process counts in. */
bool pcc_claim_in(struct claim *claim, const char *path);

/* Ends a claim that was made by copy. */
int pcc_claim_write_back(struct claim *claim);

/* Removes a file if all of its segments are NOTE_VACATED and no process has claimed one since. */
void pcc_claim_remove_vacated(const char *path);

/* Reports what went wrong on the way to a claim. */
void pcc_claim_report(const struct claim *claim);

#endif
