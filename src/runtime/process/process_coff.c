/* Windows has neither fork, exec nor seccomp, so its modules have nothing to share. */
#include "runtime/process/process.h"

void pcc_process_join(struct pcc_member *member)
{
    (void)member;
}

void pcc_process_leave(struct pcc_member *member, bool is_unloading)
{
    (void)member;
    (void)is_unloading;
}

void pcc_process_stay_atomic(struct pcc_member *member)
{
    (void)member;
}

struct pcc_call_table pcc_call_table;

bool pcc_process_has_call_gaps(void)
{
    return true;
}

bool pcc_process_run_apart(void (*work)(void))
{
    work();
    return true;
}

unsigned pcc_process_module_count(void)
{
    return 1;
}

void pcc_process_before_fork(void)
{
}

void pcc_process_after_fork(void)
{
}

bool pcc_process_is_filtered(void)
{
    return false;
}
