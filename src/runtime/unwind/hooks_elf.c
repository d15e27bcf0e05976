/* Each hook saves the registers, records, and jumps on, so the stack shows nothing of it. */
#include "runtime/unwind/hooks.h"

#include "runtime/process/module.h"
#include "runtime/process/process.h"
#include "runtime/unwind/events.h"
#include "runtime/unwind/walk.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum effect {
    EFFECT_LAND,
    EFFECT_CATCH,
    EFFECT_JUMP,
    EFFECT_END,
    EFFECT_DETACH,
    EFFECT_ABORT,
    EFFECT_FORK,
    EFFECT_END_THREAD,
    EFFECT_HIDE /* the C library has jumped to a pthread_cleanup_push, past frames that no one saw
                 */
};

/* In the order of the stack. */
struct saved_registers {
    uintptr_t argument, other_arguments[3], hook, bx, bp, from_12[4], return_address;
};

struct pcc_hooked pcc_hooked;

#define PUSH(name) "push %" #name "\n.cfi_adjust_cfa_offset 8\n"
#define POP(name) "pop %" #name "\n.cfi_adjust_cfa_offset -8\n"
#define FUNCTION(name)                                                                             \
    ".globl " name "\n.hidden " name "\n.type " name ",@function\n" name ":\nendbr64\n"
#define ENTRY(name, effect)                                                                        \
    FUNCTION("pcc_hook_" #name) "mov $.Lhook, %r11d\njmp 1f\n.set .Lhook, .Lhook + 1\n"

/* The number after the last hook's only gives the caller's frame to the function in its argument.
 */
__asm__(".pushsection .text.pcc_hooks,\"ax\",@progbits\n.cfi_startproc\n.set .Lhook, 0\n" ALL_HOOKS(
    ENTRY) FUNCTION("pcc_with_frame") "mov $.Lhook, %r11d\n1:\n" PUSH(r15) PUSH(r14) PUSH(r13)
            PUSH(r12) PUSH(rbp) PUSH(rbx) PUSH(r11) PUSH(rcx) PUSH(rdx) PUSH(rsi)
                PUSH(rdi) "mov %rsp, %rdi\ncall pcc_notice_hook\nmov %rax, %r11\n" POP(rdi) POP(rsi)
                    POP(rdx) POP(rcx) "add $56, %rsp\n.cfi_adjust_cfa_offset -56\njmp "
                                      "*%r11\n.cfi_endproc\n.popsection\n");

#define HIDDEN __attribute__((visibility("hidden")))
#define DECLARE_ENTRY(name, effect) HIDDEN void pcc_hook_##name(void);
ALL_HOOKS(DECLARE_ENTRY)
HIDDEN void pcc_with_frame(void (*event)(struct pcc_frame *frame));
void (*pcc_notice_hook(const struct saved_registers *saved))(void);

void (*pcc_hook_entry(enum pcc_hook hook))(void)
{
#define ENTRY_OF(name, effect) pcc_hook_##name,
    static void (*const entries[])(void) = {ALL_HOOKS(ENTRY_OF)};
    return entries[hook];
}

/* A wrapper of the program's own takes precedence. What the link may lack is weak. GNU ld also
 * wraps what a library imports without a version, and refuses a hidden wrapper for that. */
#define OPTIONAL __attribute__((weak, visibility("default")))
#define WRAP(name, effect)                                                                         \
    __attribute__((visibility("default"))) void __real_##name(void);                               \
    __asm__(".weak __wrap_" #name "\n.type __wrap_" #name ",@function\n"                           \
            ".set __wrap_" #name ", pcc_hook_" #name);
#define USE_REAL(name, effect)                                                                     \
    pcc_hooked.next[HOOK_##name] = __real_##name;                                                  \
    pcc_hooked.is_wrapped[HOOK_##name] = true;
OPTIONAL void __real__Unwind_SetIP(void), __real___cxa_begin_catch(void);
OPTIONAL void linked_frame_address(void) __asm__("_Unwind_GetCFA");
OPTIONAL void linked_resume(void) __asm__("_Unwind_Resume");
#ifndef __GLIBC__
OPTIONAL void __real___longjmp_chk(void);
#endif
#if !defined __GLIBC__ || (__GLIBC__ == 2 && __GLIBC_MINOR__ < 34)
OPTIONAL void __real___pthread_unwind_next(void);
#endif
#if (defined PROFCC_STATIC || defined PROFCC_SANITIZED) && !defined PROFCC_OWN_WRAPS
#define WRAPPED_HOOKS(HOOK) UNWINDER_HOOKS(HOOK) COMMON_HOOKS(HOOK)
#else
#define WRAPPED_HOOKS UNWINDER_HOOKS
#endif
WRAPPED_HOOKS(WRAP)

static void find_wrapped_functions(void)
{
    if (pcc_hooked.is_wrapped[0])
        return;
    pcc_hooked.frame_address = linked_frame_address;
    pcc_hooked.resume = linked_resume;
    WRAPPED_HOOKS(USE_REAL)
}

/* A handler may jump away from it, and any other way on has a hook or leaves a warning. */
static bool abort_is_final(void)
{
    struct sigaction action;
    return !pcc_process_is_filtered() && sigaction(SIGABRT, NULL, &action) == 0 &&
           (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
}

static void record_effect(enum effect effect, struct pcc_frame *frame, uintptr_t argument)
{
    uintptr_t resume = (uintptr_t)pcc_hooked.resume;
    if (effect == EFFECT_LAND && resume && pcc_hooked.frame_address)
        pcc_event_landing(frame, ((uintptr_t (*)(uintptr_t))pcc_hooked.frame_address)(argument),
                          resume);
    else if (effect == EFFECT_LAND || effect == EFFECT_HIDE)
        pcc_event_gap();
    else if (effect == EFFECT_CATCH)
        pcc_event_catch(frame);
    else if (effect == EFFECT_JUMP)
        pcc_event_longjmp(frame, (const uintptr_t *)argument);
    else if (effect == EFFECT_FORK)
        pcc_event_vfork(frame);
    else if (effect == EFFECT_END_THREAD)
        pcc_event_thread_end(frame, 0);
    else if (effect == EFFECT_END)
        pcc_event_end(frame, END_AT_ONCE);
    else if (effect == EFFECT_DETACH || abort_is_final())
        pcc_event_end(frame, END_ABRUPT);
}

static void go_back(void)
{
}

__attribute__((used, force_align_arg_pointer)) void (
    *pcc_notice_hook(const struct saved_registers *saved))(void)
{
#define EFFECT_OF(name, effect) EFFECT_##effect,
    static const unsigned char effects[] = {ALL_HOOKS(EFFECT_OF)};
    struct pcc_frame frame;
    find_wrapped_functions();
    if (pcc_process_records_calls()) {
        int error = pcc_enter();
        pcc_fill(&frame, 0, sizeof frame);
        frame.registers[REGISTER_BX] = saved->bx;
        frame.registers[REGISTER_BP] = saved->bp;
        for (size_t i = 0; i < 4; i++)
            frame.registers[REGISTER_12 + i] = saved->from_12[i];
        frame.registers[REGISTER_SP] = (uintptr_t)(saved + 1);
        frame.registers[REGISTER_IP] = saved->return_address;
        pcc_frame_start(&frame);
        if (saved->hook == HOOK_COUNT)
            ((void (*)(struct pcc_frame *))saved->argument)(&frame);
        else
            record_effect(effects[saved->hook], &frame, saved->argument);
        pcc_leave(error);
    }
    return saved->hook == HOOK_COUNT ? go_back : pcc_hooked.next[saved->hook];
}

static void record_exit(struct pcc_frame *frame)
{
    pcc_event_end(frame, END_CLEAN);
}

static void record_quick_exit(struct pcc_frame *frame)
{
    pcc_event_end(frame, END_ABRUPT);
}

static void record_exec(struct pcc_frame *frame)
{
    pcc_event_exec(frame, 1);
}

static void record_failed_exec(struct pcc_frame *frame)
{
    pcc_event_exec(frame, -1);
}

static void record_cancellation(struct pcc_frame *frame)
{
    pcc_event_thread_end(frame, (uintptr_t)pcc_hooked.resume);
}

/* The stack still has the calls that led to exit. This comes before any module's end. */
static void on_exit_of_process(void)
{
    pcc_with_frame(record_exit);
}
PCC_IN_TABLE(".fini_array.00003", on_exit_of_process);

static void on_quick_exit(void)
{
    pcc_with_frame(record_quick_exit);
}

static void on_exec(int sign)
{
    pcc_with_frame(sign > 0 ? record_exec : record_failed_exec);
}

static void record_fork(const struct pcc_call_table *only)
{
    pcc_events_filter_fork(true, only);
    pcc_with_frame(pcc_event_fork);
    pcc_events_filter_fork(false, NULL);
}

static void on_fork(void)
{
    extern char __libc_single_threaded __attribute__((weak, visibility("default")));
    if (&__libc_single_threaded && !__libc_single_threaded)
        pcc_images_avoid_lock();
    pcc_events_begin_run();
    record_fork(NULL);
}

static void on_cancellation(void *unused)
{
    (void)unused;
    pcc_with_frame(record_cancellation);
}

/* The C library runs a clean-up of this old kind while the stack is still whole. Its buffer lies
 * above the stack, so nothing else takes it for one that has been left. */
static void on_thread(void)
{
#if !defined __GLIBC__ || __GLIBC__ > 2 || __GLIBC_MINOR__ >= 34
    __attribute__((visibility("default"))) void push_clean_up(
        void *buffer, void (*routine)(void *), void *argument) __asm__("_pthread_cleanup_push");
    static __thread void *buffer[4] __attribute__((tls_model("initial-exec")));
    if (!buffer[0])
        push_clean_up((void *)buffer, on_cancellation, NULL);
#else
    (void)on_cancellation;
#endif
}

PCC_PULLED_BY(pcc_call_recorder, "");

/* Beside wrappers of the program's own, jumps go unseen. */
#ifndef PROFCC_OWN_WRAPS
__asm__(".pushsection .note.profcc,\"a\",%note\n.balign 4\n"
        ".long 7, 4, " PCC_TEXT_OF(CALL_RECORDER_NOTE_TYPE) "\n.asciz \"profcc\"\n.balign 4\n"
                                                            ".long 0\n.popsection\n");
#endif

static void start_recording(void)
{
    static const struct pcc_call_recorder recorder = {on_thread, pcc_hooks_rebind, on_exec,
                                                      record_fork};
    int error = pcc_enter();
    find_wrapped_functions();
    pcc_events_begin_run();
    pthread_atfork(NULL, NULL, on_fork);
    at_quick_exit(on_quick_exit);
    pcc_process_set_call_recorder(&recorder);
    pcc_leave(error);
}
PCC_AT_START(3, start_recording);
