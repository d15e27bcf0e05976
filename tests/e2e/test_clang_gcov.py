"""clang's --coverage."""

import re

import pytest

from generator import DRIVER, Program
from harness import CONTINUOUS, GCC, KILLED, NEWEST, PROGRAMS, beside, need, since

UNCERTAIN = "source-based coverage"


@pytest.fixture(params=since(14))
def clang(here, request):
    here.use(request.param)


def by_llvm_cov(here, gcda, source):
    """The counts of lines, and of each line's branches."""
    text = here.run([beside(here.compiler, "llvm-cov")], "gcov -t -b -c", gcda).stdout
    part = next(part for part in text.split(":Source:") if part.split("\n")[0].endswith(source))
    lines, branches = {}, {}
    for row in part.splitlines():
        if match := re.match(r" *(\d+|#####): *(\d+):", row):
            line = int(match[2])
            lines[line] = int(match[1].replace("#####", "0"))
        elif match := re.match(r"branch +\d+ (?:taken (\d+)|never)", row):
            branches.setdefault(line, []).append(int(match[1] or 0))
    return lines, branches


def test_the_report_is_that_of_llvm_cov_and_needs_no_gcov(here, clang):
    here.run("cc -c", here.write("driver.c", DRIVER))
    for seed in range(4):
        here.write("program.c", Program(seed).source())
        here.cc("--coverage -w -c program.c")
        here.cc("program.o driver.o -o program")
        here.data("clean")
        here.run("./program")
        ours = here.sources(env={"PATH": "/nowhere"})["program.c"]
        assert (ours.lines, ours.branches) == by_llvm_cov(here, "program.gcda", "program.c")
    for verb in "status", "snapshot -o seen", "report --since seen", "recover", "check program", "watch --updates 1":
        here.data(verb, env={"PATH": "/nowhere"})


@pytest.mark.parametrize("plain_objects", [False, True])
def test_we_and_clangs_runtime_add_to_each_others_files(here, clang, plain_objects):
    flags = ["-D_GNU_SOURCE", "-I", PROGRAMS.parents[2] / "include", "--coverage", "-c", PROGRAMS / "steps.c"]
    if plain_objects:
        here.run([here.compiler], "-fdata-sections", flags)
    else:
        here.cc(flags)
    here.cc("--coverage steps.o -o ours")
    here.run([here.compiler], "--coverage steps.o -o stock")
    here.run("./stock count 1")
    stock_file = (here / "steps.gcda").read_bytes()
    here.data("clean")
    here.run("./ours count 1")
    assert (here / "steps.gcda").read_bytes() == stock_file
    here.run("./stock count 10")
    here.run("./ours count 100 kill", status=KILLED)
    here.data("recover")
    here.run("./stock count 1000")
    assert here.reported()["counted"] == 1111 and here.data_json("report")["runs"] == 4
    assert "function counted called 1111" in here.run([beside(here.compiler, "llvm-cov")], "gcov -t -b steps.gcda").stdout


STORIES = {"count 5 fork 4 count 1000 kill end wait": 4005, "count 1 vfork count 10 exit wait count 100": 111,
           "count 1 execv count 10": 11, "count 1 dump count 10 reset count 100": 101, "threads 10000": 40000,
           "load ./libfirst.so plugin 4 unload count 3": 3}


@pytest.mark.parametrize("flags", ["-O2", "-O2 -fuse-ld=gold", "-O2 -fuse-ld=mold", "-O2 -flto=thin -fuse-ld=lld"])
def test_processes_and_libraries(here, clang, flags):
    here.library("first", "--coverage", flags)
    here.steps("--coverage -DWITH_API -DWITH_GCOV -DWITH_PLUGINS -pthread", flags)
    for steps, calls in STORIES.items():
        here.data("clean")
        here.run("./steps", steps, "kill", status=KILLED)
        assert here.reported()["counted"] == calls, steps
    assert here.reported()["first"] == 4


def test_a_killed_loop_keeps_its_rounds(here, clang):
    here.write("loop.c", """#include <sys/mman.h>
        int main(void) {
            int *at = mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), sum = 0;
            mprotect(at + 1024, 4096, PROT_NONE);
            while (*at++ == 0)
                sum++;
            return sum;
        }""")
    here.cc("--coverage -O2 loop.c -o loop")
    here.data("run ./loop", status=-11)
    assert here.reported()["loop.c", 6] == 1024


CALLER = """#include <signal.h>
#include <stdlib.h>
static void end(int how) {
    if (how > 1)
        exit(0);
    raise(SIGKILL);
}
int main(int argc, char **argv) {
    (void)argv;
    if (argc > 5)
        return 1;
    end(argc);
    if (argc > 6)
        return 2;
    return 0;
}
"""


@pytest.mark.parametrize("way, status", [("", KILLED), ("by-exit", 0)])
def test_a_call_that_never_returns_is_corrected_or_flagged(here, clang, way, status):
    here.cc("--coverage", here.write("caller.c", CALLER), "-o caller")
    here.data("run ./caller", way, status=status)
    counts = here.reported()
    assert [counts["main"], *(counts["caller.c", line] for line in range(10, 16))] == [1, 1, 0, 1, 0, 0, 0]
    assert UNCERTAIN not in here.data("report").stdout
    here.run("./caller", status=KILLED)
    assert UNCERTAIN in here.data("report").stdout and here.data_json("report")["unsound_arcs"]


def test_moved_lines_make_old_counts_stale(here):
    here.cc("--coverage", here.write("caller.c", CALLER), "-o caller")
    here.run("./caller by-exit")
    here.run("./caller", status=KILLED)
    here.cc("--coverage", here.write("caller.c", "\n" + CALLER), "-o caller")
    assert here.reported(quiet=False)["main"] == 0
    here.run("./caller by-exit", quiet=False)
    assert here.reported(quiet=False)["main"] == 1


def test_sources_are_found_from_another_folder(here):
    here.write("project/src/caller.c", CALLER)
    (here / "project/build/objects").mkdir(parents=True)
    here.cc("--coverage -c ../src/caller.c -o objects/caller.o", cwd=here / "project/build")
    here.cc("objects/caller.o -o caller", cwd=here / "project/build")
    here.run("project/build/caller by-exit")
    assert list(here.sources()) == ["project/src/caller.c"]


@pytest.mark.parametrize("linker", [GCC, NEWEST])
def test_objects_of_gcc_and_clang_share_a_journal(here, linker):
    here.use(GCC).cc("--coverage -c", PROGRAMS / "library.c")
    here.use(NEWEST).steps("--coverage -c", output="steps.o")
    here.use(linker).cc("steps.o library.o -o steps")
    here.run("./steps count 2 library 3 kill", status=KILLED)
    counts = here.reported()
    assert (counts["counted"], counts["library_counted"]) == (2, 3)


@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "s390x-linux-gnu"])
def test_other_processors(here, target):
    here.steps(f"--target={target} --coverage -O3 -c", output="steps.o")
    here.cc(f"--target={target} -static steps.o -o steps")
    here.run(need(f"qemu-{target.split('-')[0]}"), "./steps count 7 kill", status=KILLED)
    here.run(need(f"qemu-{target.split('-')[0]}"), "./steps count 1")
    assert "function counted called 8" in here.run([beside(NEWEST, "llvm-cov")], "gcov -t -b", here.files("*.gcda")).stdout


def test_mingw(here, wine):
    here.write("main.c", "void counted(void) {}\nint main(void) { counted(); return *(volatile int *)0; }\n")
    here.cc("--target=x86_64-w64-mingw32 --coverage -c main.c")
    here.cc("--target=x86_64-w64-mingw32 main.o -o main.exe")
    here.run("wine main.exe", status=None)
    assert here.reported([f"--path-map=Z:{here.path}={here.path}"], quiet=False)["counted"] == 1


def test_it_is_in_the_table(here):
    assert "clang --coverage: supported" in here.profcc("--explain x86_64-linux-gnu").stdout
    assert "clang --coverage: not supported" in here.profcc("--explain arm64-apple-macos").stdout
    assert here.json([NEWEST], "--dry-run --json -c a.c --coverage", CONTINUOUS)["mechanism"] == "remap"
    assert "leave that option out" in here.refused([NEWEST], "-c a.c --coverage -Xclang -coverage-version=402*", CONTINUOUS)
