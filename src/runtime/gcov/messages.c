#include "runtime/gcov/messages.h"

#include "os/report.h"

void pcc_journal_report(const char *path, const char *problem, int error, const char *outcome)
{
    static bool reported;
    if (!reported)
        pcc_report(path, problem, error, outcome);
    reported = true;
}

void pcc_journal_complain(const struct fold *fold, const char *path, const char *problem, int error,
                          bool kept)
{
    static bool said;
    (void)fold;
    if (kept)
        pcc_journal_report(path, problem, error,
                           "the counts stay in their journal, for 'profcc-data recover'");
    else if (!said)
        pcc_report(path, problem, error, "it starts again");
    said |= !kept;
}
