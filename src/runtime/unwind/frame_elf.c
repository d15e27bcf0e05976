#include "runtime/unwind/frame.h"

#include "runtime/process/process.h"

#include <errno.h>
#include <sys/syscall.h>

/* The kernel reads the set of signals before it refuses the operation. */
static bool is_readable(uintptr_t address)
{
    long result = SYS_rt_sigprocmask;
    register long size __asm__("r10") = 8;
    if (pcc_process_is_filtered())
        return false;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(-1L), "S"(address), "d"(0L), "r"(size)
                     : "rcx", "r11", "memory");
    return result == -EINVAL;
}

bool pcc_frame_read(struct pcc_frame *frame, uintptr_t address, uintptr_t *word)
{
    uintptr_t page = address / PAGE_BYTES;
    if (!page || address % sizeof *word ||
        (!frame->is_trusted && page != frame->readable_page && !is_readable(address)))
        return false;
    frame->readable_page = page;
    *word = *(const uintptr_t *)address;
    return true;
}
