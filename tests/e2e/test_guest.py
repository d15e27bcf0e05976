"""The runtime is a guest: it never ends a program, stalls it, or writes where the program does."""

import fcntl
import os
import subprocess

import pytest

from harness import BOTH, CONTINUOUS, GCC, KILLED, PROGRAMS, need


@pytest.mark.parametrize("compiler", BOTH)
def test_no_file_of_ours_stands_in_for_a_closed_stream(here, compiler):
    here.use(compiler).steps(CONTINUOUS)
    here.run("./steps count 1 kill", status=KILLED)
    here.run(need("strace"), "-f -o log -e trace=pwritev,preadv,mmap,fcntl",
             ["sh", "-c", "exec ./steps count 2 fork 1 count 4 end wait <&- >&- 2>&-"])
    calls = (here / "log").read_text()
    assert calls.count("F_OFD_SETLK") > 1 and here.count() == 7
    for low in "012":
        assert f"pwritev({low}," not in calls and f"fcntl({low}, F_OFD" not in calls and f"SHARED, {low}," not in calls


def test_a_message_with_stderr_closed_damages_no_gcda(here):
    here.use(GCC).steps(CONTINUOUS)
    here.run("./steps count 10")
    here.run(need("strace"), "-o log -e inject=sendfile:error=ENOSPC -e inject=pwritev:error=ENOSPC:when=2",
             ["sh", "-c", "exec ./steps count 3 2>&-"])
    assert "ENOSPC" in (here / "log").read_text() and here.gcov_count() == 10 and here.count() == 13


def test_a_dump_beside_dlclose(here):
    here.use(GCC).library("first", CONTINUOUS)
    here.write("main.c", """#include <dlfcn.h>
        #include <pthread.h>
        void __gcov_dump(void);
        static _Atomic int done;
        static void *dump(void *unused) { while (!done) __gcov_dump(), sched_yield(); return unused; }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, dump, 0);
            for (int i = 0; i < 100; i++) {
                void *plugin = dlopen("./libfirst.so", RTLD_NOW);
                ((void (*)(long))dlsym(plugin, "in_library"))(1);
                dlclose(plugin); }
            done = 1;
            return pthread_join(thread, 0); }""")
    here.cc(CONTINUOUS, "-pthread main.c")
    here.run("./a.out")
    assert here.count("first") == 100


@pytest.mark.parametrize("compiler, call, interrupted", [
    (GCC, "__gcov_dump", "sendfile"), (BOTH[0], "profcc_sync", "msync")])
def test_a_signal_handler_never_waits_for_the_code_that_it_interrupted(here, compiler, call, interrupted):
    here.write("main.c", f"""#include <signal.h>
        #include <stdlib.h>
        int {call}();
        void counted(void) {{}}
        static void leave(int number) {{ {call}(); exit(7); }}
        int main(void) {{ signal(SIGTERM, leave); counted(); {call}(); }}""")
    here.use(compiler).cc(CONTINUOUS, "main.c")
    here.run(need("strace"), f"-o log -e inject={interrupted}:signal=TERM:when=1 ./a.out", status=7)
    assert "nanosleep" not in (here / "log").read_text() and here.count() == 1


def test_a_gcda_that_stays_locked_stops_neither_the_start_nor_the_end(here):
    here.use(GCC).steps(CONTINUOUS)
    here.run("./steps count 1")
    here.run("./steps count 10 kill", status=KILLED)
    with (here / "steps.gcda").open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        result = here.run("./steps ready count 100", quiet=False)
    assert result.stdout == "ready\n" and result.stderr.count("\n") == 1 and "keeps it locked" in result.stderr
    assert here.count() == 111


@pytest.mark.parametrize("how, flags, variables", [
    ("prctl", "", {}), ("prctl", "-static", {}), ("call", "", {}), ("prctl", "-Wl,--wrap=prctl own.c", {"PROFCC_SANDBOX": 1})])
@pytest.mark.parametrize("compiler", BOTH)
def test_a_seccomp_filter_meets_no_system_call_of_ours(here, compiler, how, flags, variables):
    here.write("own.c",
               "long __real_prctl(); long __wrap_prctl(long a, long b, long c) { return __real_prctl(a, b, c, 0L, 0L); }")
    here.use(compiler).cc(CONTINUOUS, "-w", flags, PROGRAMS / "sandbox.c")
    here.run("./a.out", how, env=variables)
    assert here.count() == 3


@pytest.mark.parametrize("compiler", BOTH)
def test_children_say_a_thing_once_and_without_strerror(here, open_to_all, fault, compiler):
    here.use(compiler).steps(CONTINUOUS)
    (here / "out").mkdir()
    os.chown(here / "out", 65534, 65534)
    preload = here.write("faults.so", fault("none")["LD_PRELOAD"].read_bytes())
    process = here.start("./steps ready hold fork 200 count 1 _exit end wait _exit", user=65534, stderr=subprocess.PIPE, env={
        "LLVM_PROFILE_FILE": "out/%p.profraw", "GCOV_PREFIX": "out", "GCOV_PREFIX_STRIP": 99, "LD_PRELOAD": preload})
    assert process.stdout.readline() == "ready\n"
    (here / "out").chmod(0o555)
    message = process.communicate()[1]
    assert process.returncode == 0 and message.count("\n") == 1 and "shares its parent's counters" in message


def test_sleeping_needs_no_call_with_32_bit_times(here):
    """As on riscv32. i386 has the newer call too, so the result can run."""
    here.write("headers/sys/syscall.h", "#include_next <sys/syscall.h>\n#undef SYS_nanosleep\n")
    here.use("i686-linux-gnu-gcc").steps(CONTINUOUS, "-static -specs", here.write(
        "specs", f"*cpp_unique_options:\n+ -isystem {here.path}/headers\n"))
    here.run("./steps count 1")
    here.run(need("strace"), "-o log -e inject=fcntl64:error=EAGAIN:when=4 ./steps")
    assert "clock_nanosleep_time64(CLOCK_MONOTONIC, 0, {tv_sec=0, tv_nsec=1000000}, NULL) = 0" in (here / "log").read_text()
