/* In a shared library for x86-64, code finds its bias through __tls_get_addr. glibc's may call
 * malloc and free, which can be instrumented themselves, and it does not work yet while ifunc
 * resolvers run. So the library gets a hidden one that answers for the biases, and passes on the
 * rest. It also sees each thread's first count, however the thread was started. */
#include "format/signature.h"
#include "runtime/llvm/threads.h"
#include "runtime/process/module.h"

#include <link.h>

#if defined __x86_64__ && defined __LP64__ && defined __GLIBC__

enum {
    LARGEST_STATIC_TLS = 1 << 24
};

/* mold leaves a versioned name to the loader, which -z defs allows only for a weak one. */
void *pcc_glibc_tls_get_addr(void *index) __attribute__((weak, visibility("default")));

void *pcc_find_bias(void *index, size_t offset);
__asm__(".symver pcc_glibc_tls_get_addr, __tls_get_addr@GLIBC_2.3");

/* Each has a section of its own, as linkers expect a call's relocation after that of the index. */
#define BIAS_FINDER(name, symbol, offset, otherwise)                                               \
    ".pushsection .text." name ",\"ax\",@progbits\n.globl " name "\n.hidden " name "\n.type " name \
    ",@function\n" name ":\n.cfi_startproc\n"                                                      \
    "leaq " symbol SHARED_CODE "@tlsgd(%rip), %rax\n"                                              \
    "cmpq %rax, %rdi\n"                                                                            \
    "jne " otherwise "@PLT\n"                                                                      \
    "movq pcc_thread_bias_offset(%rip), %rax\n"                                                    \
    "testq %rax, %rax\n"                                                                           \
    "jz 1f\n"                                                                                      \
    "addq %fs:0, %rax\n"                                                                           \
    "cmpq $0, (%rax)\n"                                                                            \
    "je 1f\n"                                                                                      \
    ".if " #offset "\naddq $" #offset ", %rax\n.endif\n"                                           \
    "ret\n"                                                                                        \
    "1: movl $" #offset ", %esi\n"                                                                 \
    "jmp pcc_find_bias\n.cfi_endproc\n.popsection\n"
__asm__(BIAS_FINDER("__tls_get_addr", THREAD_COUNTER_BIAS, 0, "pcc_find_bitmap_bias"));
__asm__(BIAS_FINDER("pcc_find_bitmap_bias", THREAD_BITMAP_BIAS, 8, "pcc_glibc_tls_get_addr"));

static bool started;

__attribute__((used, force_align_arg_pointer)) void *pcc_find_bias(void *index, size_t offset)
{
    static struct thread_bias none;
    if (!started)
        return (char *)&none + offset;
    struct thread_bias *bias = pcc_thread_bias_offset
                                   ? pcc_sections_thread_bias()
                                   : (void *)((char *)pcc_glibc_tls_get_addr(index) - offset);
    if (!bias->counters)
        pcc_threads_enter(bias);
    return (char *)bias + offset;
}

static int notice_storage(struct dl_phdr_info *image, size_t size, void *is_there)
{
    (void)size;
    if (!pcc_module_is_image(image->dlpi_phdr))
        return 0;
    *(bool *)is_there = image->dlpi_tls_data != NULL;
    return 1;
}

/* A library that is loaded with the program has its storage from the start, at one distance from
 * every thread's pointer. That of a plugin is allocated on its first use. */
static void find_fixed_place(void)
{
    bool is_there = false;
    /* A use in code that no linker drops keeps the loader among the needed libraries. */
    __asm__ volatile("" : : "r"(&_r_debug));
    pcc_sections_find();
#ifndef PROFCC_TLS_DESCRIPTORS
    pcc_sections.sees_first_count = !pcc_sections.fixed_bias;
#endif
    pcc_module_find();
    dl_iterate_phdr(notice_storage, &is_there);
    uintptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    uintptr_t distance = thread_pointer - (uintptr_t)pcc_sections_thread_bias();
    if (is_there && distance < LARGEST_STATIC_TLS && !pcc_program_has_started())
        pcc_thread_bias_offset = -(intptr_t)distance;
}
PCC_AT_START(1, find_fixed_place);

static void begin_finding_biases(void)
{
    started = pcc_sections.per_thread;
}
PCC_AT_START(3, begin_finding_biases);

#endif
