"""What records left calls changes nothing that a program does."""

import pytest

from harness import CONTINUOUS, NEWEST

HEAD = """#define _GNU_SOURCE
#include <alloca.h>
#include <errno.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
"""
PROGRAMS = {
    "jumps out of handlers that interrupt jumps": ("", """static sigjmp_buf back; static volatile int ticks;
        static void on_tick(int number) { ticks++; siglongjmp(back, 1); }
        int main(void) {
            static jmp_buf inner;
            signal(SIGALRM, on_tick);
            if (!sigsetjmp(back, 1)) setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
            while (ticks < 500) if (!_setjmp(inner)) _longjmp(inner, 1);
            signal(SIGALRM, SIG_IGN);
            puts("done");
        }"""),
    "a stack overflow, on an alternate stack": ("", """static sigjmp_buf back; static char room[16384];
        static void on_fault(int number) { siglongjmp(back, 1); }
        static int deep(int n) { volatile char pad[200]; pad[0] = n; return deep(n + 1) + pad[0]; }
        int main(void) {
            sigaltstack(&(stack_t){room, 0, sizeof room}, 0);
            sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, 0);
            if (!sigsetjmp(back, 1)) deep(0);
            puts("recovered");
        }"""),
    "no unwind tables": ("-fno-asynchronous-unwind-tables -fno-unwind-tables", """static jmp_buf back;
        static void leave(int value) { errno = 77; longjmp(back, value); }
        int main(void) { int value = setjmp(back); if (value < 3) leave(value + 1);
                         printf("%d %d\\n", value, errno); exit(4); }"""),
    "a smashed stack at abort": ("-fno-stack-protector", """
        static void smash(int fill) { char *volatile frame = __builtin_frame_address(0); memset(frame, fill, 512); abort(); }
        int main(void) { smash(0x41); }"""),
    "its own wrappers": ("-Wl,--wrap=exit,--wrap=abort,--wrap=longjmp,--wrap=_exit", """void __real_exit(int);
        static jmp_buf back;
        void __wrap_exit(int status) { puts("exit"); __real_exit(status + 1); }
        void __wrap_abort(void) { puts("abort"); exit(1); }
        void __wrap__exit(int status) { _Exit(status); }
        void __wrap_longjmp(jmp_buf to, int value) { puts("longjmp"); _longjmp(to, value); }
        int main(void) { if (!setjmp(back)) longjmp(back, 1); abort(); }"""),
    "coroutines that switch stacks by longjmp": ("", """static jmp_buf ours, theirs;
        static char stack[65536]; static ucontext_t context;
        static void coroutine(void) { for (int n = 0;; n++) { printf("%d\\n", n); if (!_setjmp(theirs)) _longjmp(ours, 1); } }
        int main(void) {
            getcontext(&context);
            context.uc_stack = (stack_t){stack, 0, sizeof stack};
            makecontext(&context, coroutine, 0);
            if (!_setjmp(ours)) setcontext(&context);
            static int turn;
            for (; turn < 3; turn++) if (!_setjmp(ours)) _longjmp(theirs, 1);
        }"""),
    "a look at its stack from abort": ("", """static void *frames[50]; static int before;
        static void on_abort(int number) { printf("%d\\n", backtrace(frames, 50) - before); exit(0); }
        int main(void) { before = backtrace(frames, 50); signal(SIGABRT, on_abort); abort(); }"""),
}


@pytest.mark.parametrize("flag, link", [(CONTINUOUS, ""), (CONTINUOUS, "-static"), ("--coverage", "")])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_behaves_as_without_profcc(here, name, flag, link):
    options, source = PROGRAMS[name]
    here.write("a.c", HEAD + source)
    here.run([NEWEST], "-w a.c -o plain", options, link)
    here.cc(flag, "-w a.c -o covered", options, link)
    plain, covered = (here.run(program, status=None) for program in ("./plain", "./covered"))
    assert (covered.returncode, covered.stdout) == (plain.returncode, plain.stdout)
    assert here.reported()["main"] > 0


SANDBOX = """#include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    int call(void) {
        struct sock_filter only_exit[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, only_exit}) + 7;
    }"""
LIBRARIES = {
    "a sandbox": SANDBOX,
    "a variable named daemon": "int daemon = 6; int call(void) { return ++daemon; }",
    "the address of abort": """void abort(void); static void (*volatile handler)(void);
        __attribute__((constructor)) static void keep(void) { handler = abort; }
        int call(void) { return handler == abort ? 7 : 0; }""",
}


@pytest.mark.parametrize("flag", [CONTINUOUS, "--coverage"])
@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_that_profcc_did_not_build_behaves_as_before(here, name, flag):
    here.run([NEWEST], "-w -fPIC -shared -o lib.so", here.write("lib.c", LIBRARIES[name]))
    here.cc(flag, here.write("a.c", "int call(void); void _exit(int); int main(void) { _exit(call()); }"), "./lib.so")
    here.run("./a.out", status=7)


def test_a_wrapper_in_an_archive_is_not_displaced(here):
    here.run([NEWEST], "-w -c", here.write("mock.c", "void _Exit(int); void __wrap_abort(void) { _Exit(7); }"))
    here.run("ar rc mock.a mock.o")
    here.cc(CONTINUOUS, "-static -fuse-ld=lld -Wl,--wrap=abort",
            here.write("a.c", "void abort(void); int main(void) { abort(); }"), "mock.a")
    here.run("./a.out", status=7)


def test_a_plugin_leaves_a_static_cxx_library_its_exceptions(here):
    here.run("c++ -fPIC -shared -o lib.so", here.write("lib.cpp", "void f(void (*g)()) { try { g(); } catch (int) {} }"))
    here.cxx(CONTINUOUS, "-static-libstdc++", here.write("a.cpp", """#include <dlfcn.h>
        int main() { dlopen("./lib.so", RTLD_NOW);
                     try { try { throw 7; } catch (int) { throw; } } catch (int n) { return n; } }"""))
    here.run("./a.out", status=7)
