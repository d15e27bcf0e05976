#include "runtime/unwind/frame.h"

#include "runtime/process/process.h"

#include <errno.h>
#include <sys/syscall.h>

/* Nothing else is mapped so near below the first thread's stack. */
static bool is_on_first_stack(uintptr_t address)
{
    enum {
        STACK_GAP = 64 << 20
    };
    extern void *__libc_stack_end __attribute__((weak, visibility("default")));
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uintptr_t end = &__libc_stack_end ? (uintptr_t)__libc_stack_end : 0;
    return end - here < STACK_GAP && address >= here && address <= end;
}

/* The kernel reads the set of signals before it refuses the operation. */
static bool is_readable(uintptr_t address)
{
    if (is_on_first_stack(address))
        return true;
    if (pcc_process_is_filtered())
        return false;
    long result = SYS_rt_sigprocmask;
    register long size __asm__("r10") = 8;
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
