/* A static program has no imports, and always has the C library's `clone`. The linker takes this in
 * only if the program itself calls that, which thread_hook_elf.c then sees. */
#if defined __x86_64__ || defined __i386__
#define JUMP "jmp"
#elif defined __s390x__
#define JUMP "jg"
#else
#define JUMP "b"
#endif

__asm__(".pushsection .text\n.balign 4\n.weak __wrap_clone\n.type __wrap_clone,%function\n"
        "__wrap_clone:\n" JUMP " __real_clone\n.popsection\n");

const char pcc_calls_clone = 1;
