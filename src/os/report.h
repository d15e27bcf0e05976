/* The runtime's messages. */
#ifndef OS_REPORT_H
#define OS_REPORT_H

#include <stdint.h>

/* The problems that a family of forked processes has reported, in memory that they all share. */
struct pcc_reported {
    uint32_t hashes[64];
};

/* While this leads to any, a problem that is in there is not reported again. */
extern struct pcc_reported **pcc_reported;

/* Writes "profcc: PATH: PROBLEM: CAUSE; OUTCOME" to the log. `error` may be 0 for no cause. */
void pcc_report(const char *path, const char *problem, int error, const char *outcome);

#endif
