"""Mach-O, which can be linked here but not run."""

import re

import pytest

from harness import CLANGS, CONTINUOUS, beside

LIBRARY = """--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ dyld_stub_binder ]
...
"""
SPIN = "unsigned long spin(unsigned long n) { unsigned long v = 1; while (n--) v = v * v + n; return v; }\n"


@pytest.mark.parametrize("flags", [CONTINUOUS, "-fprofile-generate", "-fprofile-instr-generate=own.profraw",
                                   "-fcs-profile-generate"])
@pytest.mark.parametrize("arch", ["x86_64", "arm64"])
@pytest.mark.parametrize("clang", [CLANGS[0], CLANGS[-1]])
def test_the_binary_is_ready_for_the_toolchains_runtime(here, clang, arch, flags):
    target = f"--target={arch}-apple-macos11 -isysroot sdk -resource-dir resources"
    here.use(clang).write("sdk/usr/lib/libSystem.tbd", LIBRARY)
    here.write("stock.c", "int __llvm_profile_runtime; char stock[] = \"the toolchain's runtime\";")
    here.write("main.c", SPIN + "int main(int c, char **v) { return spin(c) == 0; }")
    here.cc(target, "-c stock.c")
    (here / "resources/lib/darwin").mkdir(parents=True)
    here.run([beside(clang, "llvm-ar")], "--format=darwin rc resources/lib/darwin/libclang_rt.profile_osx.a stock.o")
    here.cc(target, flags, "-O2 -c main.c")
    # The link is not told about the profile.
    here.cc(target, "-mlinker-version=711 -fuse-ld=lld", f"--ld-path={beside(clang, 'ld64.lld')}", "main.o")

    binary = (here / "a.out").read_bytes()
    assert re.search(rb"[\w./%]*\.profraw(%c)?\0", binary)[0].count(b"%c") == 1
    assert b"the toolchain's runtime" in binary and b"counter_bias" not in binary and b"pcc_" not in binary
    sections = re.findall(r"^ +\d+ (\S+) +\w+ (\w+)", here.run([beside(clang, "llvm-objdump")], "-h a.out").stdout, re.M)
    names = [name for name, _ in sections]
    counters = names.index("__llvm_prf_cnts")
    assert [int(address, 16) % 0x4000 for _, address in sections[counters:counters + 2]] == [0, 0]

    # The loop's block, which branches to itself, stores a counter.
    code = here.cc(target, flags, "-O2 -fno-unroll-loops -S -emit-llvm -o - main.c").stdout.split("define")[1]
    loops = [block for block in code.split("\n\n")[1:]
             if (label := re.match(r"(\w+):", block)) and re.search(rf"label %{label[1]}\b", block)]
    assert loops and all(re.search(r"(store|atomicrmw add) .*__profc_", block) for block in loops)
