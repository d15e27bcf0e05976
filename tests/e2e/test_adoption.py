"""Journals that are adopted, .gcda files that are written in place, and counts that come after a fold."""

import itertools
import struct

import pytest

from harness import CONTINUOUS, GCC, KILLED, NEWEST, PROGRAMS, need, release


@pytest.fixture(autouse=True, params=[GCC, NEWEST])
def gcov_style(here, request):
    here.use(request.param)


def count(here, function="counted"):
    return here.reported()[function]


def test_starts_and_forks_fold_nothing(here):
    here.steps("--coverage")
    for _ in range(10):
        process = here.start_ready("./steps count 1 fork 3 count 10 _exit end wait ready hold")
        process.kill()
        process.wait()
    assert len(here.journals()) <= 4 and here.files("*.gcda") == []
    assert sum(row["runs"] for row in here.data_json("status")["profiles"]) == 40
    here.run("./steps count 100")
    assert here.journals() == [] and count(here) == 410
    report = here.data_json("report")
    assert (report["runs"], report["abrupt_runs"]) == (41, 40)


def test_a_reset_keeps_what_earlier_runs_counted(here):
    here.steps("--coverage -DWITH_API -DWITH_GCOV")
    here.run("./steps count 1 kill", status=KILLED)
    here.run("./steps count 10 reset count 100 dump count 1000 kill", status=KILLED)
    here.run("./steps count 7 reset count 10000 kill", status=KILLED)
    assert count(here) == 11101 and here.data_json("report")["runs"] == 3


def test_a_clean_exit_writes_in_place(here):
    here.steps("--coverage")
    here.run("./steps count 1")
    here.run(need("strace"), "-o log -e trace=renameat,fdatasync,sendfile ./steps count 1")
    calls = [row.split("(")[0] for row in (here / "log").read_text().splitlines()[:-1] if "EFAULT" not in row]
    assert calls == ["sendfile"]
    assert count(here) == 2


def test_a_killed_fold_is_redone_though_another_run_wrote_the_same(here):
    """The first sendfile only tries the kernel out."""
    here.steps("--coverage")
    here.run("./steps count 100")
    here.run(need("strace"), "-o log -e inject=sendfile:signal=KILL:when=2 ./steps count 100", status=KILLED)
    journal, = here.journals()
    kept = journal.rename(here / "kept")
    here.run("./steps count 100")
    kept.rename(journal)
    assert count(here) == 300


def test_another_program_may_add_between_a_kill_and_its_recovery(here, kill_at):
    here.cc("--coverage -c", PROGRAMS / "library.c")
    for name in "one", "other":
        here.steps("--coverage -static library.o", output=name)
    total = 0
    for call in itertools.count(1):
        result = here.run(kill_at, call, "./one ready library 1", status=None)
        here.run("./other library 10")
        total += 10 + (result.stdout == "ready\n")
        assert count(here, "library_counted") == total
        if result.returncode == 3:
            break
    assert call > 40


def test_a_write_that_a_kill_tore_between_pages_is_completed(here, kill_at):
    names = [f"f{i}" for i in range(400)]
    here.write("large.c", "".join(f"void {name}(void) {{}}\n" for name in names)
               + "int main(void) {\n" + "".join(f"{name}();\n" for name in names) + "}\n")
    here.cc("--coverage -static large.c -o large")
    here.run("./large")
    here.run(need("strace"), "-o log ./large")
    call = next(i for i, row in enumerate((here / "log").read_text().splitlines()) if row.startswith("sendfile"))
    here.run(kill_at, call, "./large")

    (path,), (gcda,) = here.journals(), here.files("*.gcda")
    journal = bytearray(path.read_bytes())
    start, words = struct.unpack_from("<2Q", journal, 40)
    ledger = start + 8 * words
    progress, size = struct.unpack_from("<QI", journal, ledger + 24)
    assert size == gcda.stat().st_size > 2 * 4096
    gcda.write_bytes(journal[progress:progress + 4096] + gcda.read_bytes()[4096:])
    struct.pack_into("<Q", journal, ledger + 24, progress + 4096)
    path.write_bytes(journal)
    here.data("snapshot -o seen")
    assert {here.reported("seen")[name] for name in ("f0", "f200", "f399")} == {3}
    here.run("./large")
    counts = here.reported()
    assert {counts[name] for name in names} == {4} and here.data_json("report")["runs"] == 4


def test_a_journal_of_version_1_still_folds(here):
    here.use(GCC).steps(CONTINUOUS)
    for folder in "recover", "next run":
        here.run("./steps count 5 kill", status=KILLED)
        path, = here.journals()
        journal = path.read_bytes()
        start, words = struct.unpack_from("<2Q", journal, 40)
        path.unlink()
        old_name = path.name.replace("-0.", "-0123456789abcdef.")
        here.write(old_name, journal[:8] + struct.pack("<I", 1) + journal[12:start + 8 * words])
        if folder == "recover":
            here.data("recover")
        else:
            here.run("./steps")
        assert here.journals() == []
    assert here.gcov_count() == 10


LATE = """#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
void at_last(void (*)(void));
static volatile int stop;
static long calls;
void counted(void) {}
static void count(void) { for (int i = 0; i < 100; i++) counted(); }
static void count_and_die(void) { count(); raise(SIGKILL); }
static void *spin(void *unused) { for (; !stop; calls++) counted(); return unused; }
int main(int argc, char **argv) {
    pthread_t thread;
    switch (argv[argc - 1][0]) {
    case 'l': at_last(count); break;
    case 'k': at_last(count_and_die); break;
    case 'c':
        if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) { getchar(); count(); _exit(0); }
        break;
    case 'e':
        pthread_create(&thread, NULL, spin, NULL);
        for (int i = 0; i < 200; i++) execl("/nowhere", "x", (char *)0);
        stop = 1;
        pthread_join(thread, NULL);
        printf("%ld", calls);
    }
}
"""


@pytest.fixture
def late(here, gcov_style):
    here.write("last.c", """static void (*call)(void);
        void at_last(void (*given)(void)) { call = given; }
        __attribute__((destructor)) static void end(void) { if (call) call(); }""")
    here.run("cc -shared -fPIC last.c -o liblast.so")
    here.cc("--coverage -pthread", here.write("late.c", LATE), "-L. -llast -Wl,-rpath,$ORIGIN -o late")


def test_what_runs_after_the_destructors_is_counted(here, late):
    here.run("./late last")
    assert here.journals() == [] and count(here) == 100
    here.run("./late kill", status=KILLED)
    assert count(here) == 200


def test_other_threads_count_on_around_an_exec_that_fails(here, late):
    calls = int(here.run("./late exec").stdout)
    assert count(here) == calls > 0 and here.data_json("report")["runs"] == 1


def test_a_child_of_clone_may_outlive_its_parent(here, late):
    process = here.start("./late clone")
    assert process.wait() == 0 and count(here) == 0
    assert release([process]) == [0] and process.stdout.read() == ""
    assert count(here) == 100 and here.data_json("report")["abrupt_runs"] == 0


def test_a_plugin_that_is_called_after_its_destructors(here, late):
    here.write("plugin.c", "void at_last(void (*)(void)); void counted(void) {} void start(void) { at_last(counted); }")
    here.cc("--coverage -shared -fPIC plugin.c -o plugin.so")
    here.write("host.c", """#include <dlfcn.h>
        int main(void) { ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "start"))(); }""")
    here.run("cc host.c -Wl,--no-as-needed,-rpath,$ORIGIN -L. -llast -o host")
    for _ in range(3):
        here.run("./host")
    assert len(here.journals()) == 1 and count(here) == 3 and here.journals() == []


@pytest.mark.parametrize("next_step", ["run", "report"])
def test_zeroed_counters_that_come_back_are_announced(here, next_step):
    here.steps("--coverage")
    here.run("./steps count 1")
    here.run("./steps count 10 kill", status=KILLED)
    here.run(need("lcov"), "--quiet --zerocounters --directory .")
    result = here.run("./steps", quiet=False) if next_step == "run" else here.data("report", quiet=False)
    assert result.stderr.count("\n") == 1 and "come back" in result.stderr and "profcc-data clean" in result.stderr
    assert count(here) == 10
