#include "tool/death/observe/wild_calls.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <gelf.h>
#include <sys/ptrace.h>
#include <sys/user.h>

bool address_is_wild(Dwfl *session, uint64_t address)
{
    Dwfl_Module *module = dwfl_addrmodule(session, address);
    Dwarf_Addr offset = address;
    Dwarf_Addr bias;
    GElf_Shdr header;
    Elf_Scn *section = module ? dwfl_module_address_section(module, &offset, &bias) : NULL;
    return !module ||
           (section && gelf_getshdr(section, &header) && !(header.sh_flags & SHF_EXECINSTR));
}

#if defined __x86_64__ && !defined __ILP32__

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *thread)
{
    (void)session;
    errno = 0;
    *word = (Dwarf_Word)ptrace(PTRACE_PEEKDATA, (int)(intptr_t)thread, (void *)address, NULL);
    return !errno;
}

static pid_t next_thread(Dwfl *session, void *thread, void **state)
{
    (void)session;
    if (*state)
        return 0;
    *state = thread;
    return (pid_t)(intptr_t)thread;
}

/* The registers are in DWARF's order. */
static bool set_registers(Dwfl_Thread *state, void *thread)
{
    struct user_regs_struct own;
    Dwarf_Word caller;
    if (ptrace(PTRACE_GETREGS, (int)(intptr_t)thread, NULL, &own) != 0 ||
        !read_word(NULL, own.rsp, &caller, thread) ||
        address_is_wild(dwfl_thread_dwfl(state), caller))
        return false;
    const Dwarf_Word registers[] = {
        own.rax,   own.rdx, own.rcx, own.rbx, own.rsi, own.rdi, own.rbp, own.rsp + sizeof caller,
        own.r8,    own.r9,  own.r10, own.r11, own.r12, own.r13, own.r14, own.r15,
        caller - 1};
    return dwfl_thread_state_registers(state, 0, sizeof registers / sizeof *registers, registers);
}

bool wild_call_attach(Dwfl *session, int thread)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = set_registers};
    return dwfl_attach_state(session, NULL, thread, &callbacks, (void *)(intptr_t)thread);
}

#else

bool wild_call_attach(Dwfl *session, int thread)
{
    (void)session;
    (void)thread;
    return false;
}

#endif
