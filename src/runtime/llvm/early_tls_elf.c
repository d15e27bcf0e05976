/* In a static program, glibc runs ifunc resolvers before it sets up thread-local storage, and an
 * instrumented one would crash as it loads its bias. So the linker sends the program's start here,
 * and this gives it a thread pointer under which the biases read 0. A static PIE has not relocated
 * itself yet, so nothing here may use a stored address or call the C library. */
#include "runtime/llvm/sections.h"

#include <features.h>

int __real___libc_start_main(void *program, int count, void *words, void *init, void *fini,
                             void *loader_fini, void *stack_end);
__attribute__((weak)) int __wrap___libc_start_main(void *program, int count, void *words,
                                                   void *init, void *fini, void *loader_fini,
                                                   void *stack_end);

extern __thread struct thread_bias pcc_thread_bias
    __attribute__((tls_model("local-exec"), visibility("hidden")));

enum {
    CONTROL_BLOCK_BYTES =
        256 /* x86 code reads the thread pointer, and the stack's canary, from there */
};

static inline void set_thread_pointer(uintptr_t pointer)
{
#if defined __x86_64__
    long call = 158; /* arch_prctl, with ARCH_SET_FS */
    __asm__ volatile("syscall" : "+a"(call) : "D"(0x1002L), "S"(pointer) : "rcx", "r11", "memory");
#elif defined __i386__
    uint32_t descriptor[4] = {UINT32_MAX, pointer, 0xfffff, 0x51};
    long call = 243; /* set_thread_area */
    __asm__ volatile("int $0x80" : "+a"(call) : "b"(descriptor) : "memory");
    __asm__ volatile("mov %w0, %%gs" : : "r"(8 * descriptor[0] + 3) : "memory");
#elif defined __aarch64__
    __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
#elif defined __s390x__
    __asm__ volatile("sar %%a0, %0\n\tsar %%a1, %1"
                     :
                     : "d"(pointer >> 32), "d"(pointer)
                     : "memory");
#else
    (void)pointer; /* the target table gives no other processor a bias for each thread */
#endif
}

static __attribute__((noinline)) uintptr_t bias_address(void)
{
    __asm__ volatile("" : : : "memory");
    return (uintptr_t)&pcc_thread_bias;
}

int __wrap___libc_start_main(void *program, int count, void *words, void *init, void *fini,
                             void *loader_fini, void *stack_end)
{
#ifdef __GLIBC__
    static uintptr_t first[CONTROL_BLOCK_BYTES / sizeof(uintptr_t)];
    first[0] = (uintptr_t)first;
    set_thread_pointer((uintptr_t)first);
    uintptr_t distance = (uintptr_t)first - bias_address();
#if defined __x86_64__ || defined __i386__
    /* The runtime comes late in the link, so its variable is near the control block. */
    char *room = __builtin_alloca(distance + CONTROL_BLOCK_BYTES);
    pcc_fill(room, 0, distance + CONTROL_BLOCK_BYTES);
    *(volatile uintptr_t *)(void *)(room + distance) = (uintptr_t)room + distance;
    set_thread_pointer((uintptr_t)room + distance);
#else
    set_thread_pointer((uintptr_t)(first + 1) + distance);
#endif
#endif
    int status =
        __real___libc_start_main(program, count, words, init, fini, loader_fini, stack_end);
    __asm__ volatile("" : : : "memory"); /* this frame must last */
    return status;
}
