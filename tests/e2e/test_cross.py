"""Other Linux targets, with nothing but their C library."""

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, PROGRAMS, need, need_file, since

MUSL = "/usr/lib/x86_64-linux-musl"
TARGETS = {
    "aarch64": ("--target=aarch64-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu", "/usr/aarch64-linux-gnu/include"),
    "s390x": ("--target=s390x-linux-gnu", "qemu-s390x -L /usr/s390x-linux-gnu", "/usr/s390x-linux-gnu/include"),
    "i386": ("--target=i686-linux-gnu -static", "", "/usr/i686-linux-gnu/include"),
    "musl": ("--target=x86_64-linux-musl -static -nostdlibinc -isystem /usr/include/x86_64-linux-musl "
             f"-B{MUSL} -L{MUSL}", "", MUSL),
}


@pytest.mark.parametrize("flags", [CONTINUOUS, CONTINUOUS + "=relocate", "-fprofile-generate"])
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("clang", CLANGS)
def test_counts_are_exact_after_a_kill(here, clang, target, flags):
    options, emulator, library = TARGETS[target]
    need_file(library)
    if emulator:
        need(emulator.split()[0])
    here.use(clang).steps(options, flags, "-O1", PROGRAMS / "library.c")
    for runs in 1, 2:
        here.run(emulator, "./steps count 1000 library 3 fork 2 count 10 kill end wait kill", status=KILLED,
                 env={"LLVM_PROFILE_FILE": "%1m.profraw"})
        assert here.count() == 1020 * runs
    if flags == "-fprofile-generate":
        # The older llvm-profdata cannot name call targets in a profile of the other byte order.
        name = "" if target == "s390x" and clang not in since(19) else "library_counted"
        assert here.values("--ic-targets", "in_library") == {name: 6}
    else:
        assert {item["name"]: item["count"] for item in here.coverage("steps")["functions"]}["counted"] == 2040
