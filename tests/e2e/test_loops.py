"""A program that dies inside an optimised loop shows that loop's iterations."""

import re
import signal

import pytest

from harness import CLANGS, CONTINUOUS, GCC, GCCS, KILLED, PROGRAMS

CLANG_MODES = [CONTINUOUS, CONTINUOUS + "=remap", "-fprofile-generate", CONTINUOUS + " -flto -fuse-ld=lld",
               "-fprofile-generate -flto=thin -fuse-ld=gold"]
LTO = ["", "-flto -fuse-ld=lld", "-flto=thin -fuse-ld=lld"]

SHAPES = PROGRAMS / "loop_shapes.c"
NAMES = re.findall(r"^SHAPE\((\w+)\)", SHAPES.read_text(), re.MULTILINE)
LINES = [number for number, line in enumerate(SHAPES.read_text().splitlines(), 1) if "/* counted */" in line]
ITERATIONS = 1 << 18


def crash_in_each_shape(here, *flags):
    here.cc("-D_GNU_SOURCE", *flags, SHAPES)
    for index in range(len(NAMES)):
        here.run(f"./a.out {index}", status=-signal.SIGSEGV)


def wrong(counts, slack=1):
    """The round that crashed may or may not be counted, and some shapes read one item ahead."""
    assert len(counts) == len(NAMES) > 10
    return {name: count for name, count in zip(NAMES, counts) if abs(count - ITERATIONS) > slack}


@pytest.mark.parametrize("flags", CLANG_MODES)
@pytest.mark.parametrize("clang", CLANGS)
def test_a_hot_loop_keeps_its_iterations(here, clang, flags):
    here.use(clang).cc("-O2", flags, PROGRAMS / "hot_loop.c", "-o hot")
    here.run("./hot", status=KILLED)
    assert max(here.counters()["spin"]) > 100_000


@pytest.mark.parametrize("flags", CLANG_MODES)
@pytest.mark.parametrize("clang", CLANGS)
def test_every_shape_of_loop_counts_as_it_works(here, clang, flags):
    crash_in_each_shape(here.use(clang), "-O3", flags)
    counters = here.counters()
    unrolled = 8 if "-flto" in flags else 1  # such a loop counts several rounds at once
    assert wrong([max(counters[name]) for name in NAMES], unrolled) == {}


@pytest.mark.parametrize("pragma", ["", "omp simd", "clang loop vectorize(enable)"])
@pytest.mark.parametrize("flags", CLANG_MODES)
@pytest.mark.parametrize("clang", CLANGS)
def test_a_loop_that_invites_vectorising_builds_silently_and_counts(here, clang, flags, pragma):
    source = here.write("twice.c", f"""#include <sys/mman.h>
        __attribute__((always_inline)) static inline void add(int *to, long n) {{
            #pragma {pragma}
            for (long i = 0; i < n; i++) to[i] += 3; }}
        __attribute__((noinline)) void twice(int *restrict to, long n) {{ add(to, 512); add(to + 512, n); }}
        int main(int argc, char **argv) {{
            int *memory = mmap(0, 8 * {ITERATIONS}, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            mprotect(memory, 4 * {ITERATIONS}, PROT_READ | PROT_WRITE);
            twice(memory, argc * {ITERATIONS}); }}""")
    here.use(clang).cc("-O2 -fopenmp-simd", flags, source, quiet="-flto" not in flags)  # LTO's linker warns
    here.run("./a.out", status=-signal.SIGSEGV)
    counters = here.counters()
    assert abs(sum(counters.get("add", []) + counters["twice"]) - ITERATIONS) <= 16


def test_promotion_can_be_asked_back_at_that_price(here):
    here.cc(CONTINUOUS, "-O2 -mllvm -disable-licm-promotion=false", PROGRAMS / "hot_loop.c")
    here.run("./a.out", status=KILLED)
    assert here.counters()["spin"] == [1, 0]


def test_stock_clang_loses_a_hot_loop(here):
    here.use("clang-22").run("clang-22 -O2 -fprofile-instr-generate -fprofile-continuous",
                             PROGRAMS / "hot_loop.c", "-o hot")
    here.run("./hot", status=KILLED)
    assert here.counters()["spin"] == [1, 0]


@pytest.mark.parametrize("lto", LTO)
@pytest.mark.parametrize("clang", CLANGS)
def test_context_sensitive_pgo_keeps_a_hot_loop(here, clang, lto):
    here.use(clang).cc("-O2 -fcs-profile-generate", lto, PROGRAMS / "hot_loop.c")
    here.run("./a.out", status=KILLED)
    assert max(here.counters()["spin"]) > 100_000


@pytest.mark.parametrize("lto", LTO)
@pytest.mark.parametrize("clang", CLANGS)
def test_context_sensitive_pgo_sees_the_functions_that_the_final_build_has(here, clang, lto):
    """A function's hash stands for its control flow, and -fprofile-use drops one that differs."""
    flags = ["-O2", "-D_GNU_SOURCE", *lto.split(), SHAPES]
    hashes = []
    for folder, choice in ("ours", ""), ("stock", "-fno-profile-continuous"):
        here.use(clang).cc(f"-fcs-profile-generate={folder}", choice, flags)
        here.run("./a.out", status=2)
        shown = here.show("--showcs --all-functions", sorted((here / folder).iterdir()))
        hashes.append(sorted(re.findall(r"(\w+):\n +Hash: (\w+)", shown)))
    assert hashes[0] == hashes[1] and len(hashes[0]) > 10


def test_context_sensitive_pgo_needs_no_atomics_library(here):
    command = here.dry_run("--target=riscv32-linux-gnu -fcs-profile-generate -c", SHAPES)
    assert "-disable-licm-promotion" in command and not any("atomic" in word for word in command)


@pytest.mark.parametrize("level", ["-O1", "-O2", "-O3", "-O2 -flto"])
@pytest.mark.parametrize("gcc", GCCS)
def test_a_hot_loop_keeps_its_iterations_with_gcc(here, gcc, level):
    here.use(gcc).cc(CONTINUOUS, level, PROGRAMS / "hot_loop.c")
    here.run("./a.out", status=KILLED)
    assert here.reported()["hot_loop.c", 12] > 100_000


@pytest.mark.parametrize("level", ["-Os", "-O2", "-O3", "-O3 -flto"])
@pytest.mark.parametrize("gcc", GCCS)
def test_every_shape_of_loop_counts_as_it_works_with_gcc(here, gcc, level):
    crash_in_each_shape(here.use(gcc), CONTINUOUS, level)
    counts = here.reported()
    assert wrong([counts[SHAPES.name, line] for line in LINES]) == {}


def test_loop_motion_can_be_asked_back_at_that_price(here):
    here.use(GCC).cc(CONTINUOUS, "-O2 -ftree-loop-im -fprofile-update=single", PROGRAMS / "hot_loop.c")
    here.run("./a.out", status=KILLED)
    assert here.reported()["hot_loop.c", 12] < 2
