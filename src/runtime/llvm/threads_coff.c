/* On Windows, all threads count in the process's segment. */
#include "runtime/llvm/profile.h"
#include "runtime/llvm/threads.h"

void pcc_threads_enter(struct thread_bias *bias)
{
    (void)bias;
}

void pcc_threads_begin(void)
{
}

void pcc_threads_share(void)
{
    pcc_profile.threads_share = true;
}

void pcc_threads_continue(void)
{
}

void pcc_threads_lead(void)
{
}

void pcc_threads_inherit(bool letting_go)
{
    (void)letting_go;
}

void pcc_threads_follow(void)
{
}

void pcc_threads_retire(void)
{
}

void pcc_threads_free(void)
{
}
