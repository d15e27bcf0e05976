"""The remap mechanism: counters on pages of their own, and no added instructions."""

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, PROGRAMS, need

REMAP = CONTINUOUS + "=remap"
LINKERS = ["bfd", "gold", "lld", "mold"]
SHAPES = {"pie": "-fPIE -pie", "fixed": "-fno-pie -no-pie", "static": "-static",
          "gc": "-ffunction-sections -fdata-sections -Wl,--gc-sections",
          "lto": "-O1 -flto", "thin": "-O1 -flto=thin"}

# If the mapping took in any other data, the child's stores would reach the parent.
NEIGHBOURS = """
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int data[3000] = {1}, bss[3000];
__attribute__((section("own"))) volatile int custom[8] = {1};
static void set(int value) { for (int i = 0; i < 3000; i++) data[i] = bss[i] = custom[i % 8] = value; }
__attribute__((constructor)) static void check(void) {
    set(2);
    if (!_Fork()) set(3), _exit(0);
    wait(0);
    for (int i = 0; i < 3000; i++) if (data[i] + bss[i] + custom[i % 8] != 6) abort();
}"""


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("clang", [CLANGS[0], CLANGS[-1]])
def test_every_linker_and_shape(here, clang, linker, shape):
    need(f"ld.{linker}")
    here.use(clang).write("neighbours.c", NEIGHBOURS)
    flags = f"{REMAP} {SHAPES[shape]} -fuse-ld={linker} neighbours.c"
    here.steps(flags)
    here.run("./steps count 4 fork 1 count 3 kill end wait kill", status=KILLED)
    assert here.count() == 7


@pytest.mark.parametrize("clang", CLANGS)
def test_the_code_is_that_of_atomic_exit_time_coverage(here, clang):
    source = "-O2 -S -o -", PROGRAMS / "library.c"
    plain = here.run([need(clang)], "-fprofile-instr-generate=%m%c -fprofile-update=atomic", *source).stdout
    ours = here.use(clang).cc(REMAP, "-fprofile-instr-generate=%m", *source).stdout
    assert ours.partition(".cfi_endproc")[0] == plain.partition(".cfi_endproc")[0] and "lock" in ours


@pytest.mark.parametrize("lto", ["", "-flto"])
@pytest.mark.parametrize("linker", LINKERS)
def test_a_shared_library(here, linker, lto):
    need(f"ld.{linker}")
    here.library("first", REMAP, lto, f"-fuse-ld={linker}")
    here.steps("-DWITH_PLUGINS")
    here.run("./steps load ./libfirst.so plugin 6 kill", status=KILLED)
    assert here.count("first") == 6


@pytest.mark.parametrize("page", [4096, 16384, 65536])
def test_every_page_size(here, page):
    need("aarch64-linux-gnu-gcc")
    here.steps(REMAP, "--target=aarch64-linux-gnu -static")
    here.write("page.c", "#include <unistd.h>\nint main(void) { return getpagesize() / 4096; }")
    here.cc("--target=aarch64-linux-gnu -static page.c -o page")
    emulator = [need("qemu-aarch64"), "-p", page]
    here.run(emulator, "./page", status=page // 4096)
    here.run(emulator, "./steps count 4 fork 1 count 3 kill end wait kill", status=KILLED)
    assert here.count() == 7


def test_pages_that_cannot_be_isolated_are_refused_at_build_time(here):
    need("ld.lld")
    here.write("own.ld", "SECTIONS { .mine : { *(.mine) } } INSERT AFTER .data;")
    message = here.refused([here.compiler], REMAP, "-flto -fuse-ld=lld -T own.ld", PROGRAMS / "values.c")
    assert "pages of their own" in message and "-fuse-ld=bfd" in message


def test_bitcode_reaches_lld_without_the_lto_flag(here):
    need("ld.lld")
    here.cc(REMAP, "-O2 -flto -c", PROGRAMS / "hot_loop.c")
    here.cc("-fuse-ld=lld hot_loop.o")
    here.run("./a.out", status=KILLED)
    assert here.counters()["spin"][1] > 100_000


@pytest.mark.parametrize("clang, flags, mechanism", [
    ("clang-14", "-fprofile-generate", "remap"),
    ("clang-14", "-fcs-profile-generate", "remap"),
    ("clang-14", CONTINUOUS, "relocate"),
    ("clang-19", CONTINUOUS + " -fcoverage-mcdc", "remap"),
    ("clang-19", "-fprofile-generate", "relocate"),
    ("clang-22", CONTINUOUS + " -fcoverage-mcdc", "relocate"),
    ("clang-22", CONTINUOUS + " -mllvm -runtime-counter-relocation=false", "remap"),
])
def test_remap_is_chosen_where_relocation_is_broken(here, clang, flags, mechanism):
    plan = here.json([need(clang)], "--dry-run --json -c main.c", flags)
    assert plan["mechanism"] == mechanism
    assert ("-runtime-counter-relocation" in plan["command"]) == (mechanism == "relocate")


def test_relocation_that_would_miscompile_is_refused(here):
    message = here.refused([need("clang-14")], CONTINUOUS + "=relocate -fprofile-generate -c main.c")
    assert "clang 14 miscompiles" in message
