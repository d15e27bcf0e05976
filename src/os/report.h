/* The runtime's messages. */
#ifndef OS_REPORT_H
#define OS_REPORT_H

/* Writes "profcc: PATH: PROBLEM: CAUSE; OUTCOME" to the log. `error` may be 0 for no cause. */
void pcc_report(const char *path, const char *problem, int error, const char *outcome);

#endif
