"""Commands that work without profcc, and must not break or lose their counts in silence with it."""

from pathlib import Path

import pytest

from harness import BOTH, CONTINUOUS, GCC, KILLED, NEWEST, beside, named, need, since


@pytest.fixture(autouse=True)
def sources(here):
    here.write("main.c", "int raise(int); void counted(void); int main(void) { counted(); return raise(9); }")
    here.write("part.c", "void counted(void) {}")


def survives(here):
    here.run("./a.out", status=KILLED)
    return here.count() == 1


@pytest.mark.parametrize("flags, variables", [
    ("-lpart", {"LIBRARY_PATH": "nowhere:lib"}), ("-Wl,-L,lib -lpart", {}), ("-Xlinker -L -Xlinker lib -Wl,-l,part", {}),
    ("-Wl,--library-path=lib,--library=part", {})])
@pytest.mark.parametrize("compiler", BOTH)
def test_an_archive_brings_the_runtime_however_it_is_found(here, compiler, flags, variables):
    (here / "lib").mkdir()
    here.use(compiler).cc(CONTINUOUS, "-c part.c")
    here.run("ar rc lib/libpart.a part.o")
    here.cc("main.c", flags, env=variables)
    assert survives(here)


@pytest.mark.parametrize("flags", ["-arch arm64 -arch x86_64", "-arch arm64 -Xarch_x86_64 -march=haswell"])
def test_universal_builds_are_planned(here, flags):
    result = here.profcc([need(NEWEST)], "--target=arm64-apple-macos", flags, "-fprofile-instr-generate -### -c part.c",
                         quiet=False)
    assert result.stderr.count("profraw%c") == flags.count("-arch ")


@pytest.mark.parametrize("clang", since(19))
def test_clang_cl_keeps_a_sanitizers_library(here, clang):
    here.profcc([beside(clang, "clang-cl")], "-fsanitize=undefined -fprofile-instr-generate -fcoverage-mapping /c part.c")
    content = (here / "part.obj").read_bytes()
    assert b"ubsan" in content and b"profcc_llvm.lib" in content and b"clang_rt.profile" not in content and b".lcovmap" in content


@pytest.mark.parametrize("form", ["{}", "-Xlinker {}", "-Wl,--whole-archive,{},--no-whole-archive"])
def test_the_toolchains_runtime_may_be_forced_in(here, form):
    folder = Path(here.run([here.compiler], "-print-resource-dir").stdout.strip())
    stock, = (path for path in folder.rglob("libclang_rt.profile*.a") if "x86_64" in str(path))
    here.cc(CONTINUOUS, "-Wl,-u,__llvm_profile_runtime", form.format(stock), "main.c part.c")
    assert survives(here)


@pytest.mark.parametrize("linker", BOTH)
def test_a_build_that_has_changed_compiler_is_stopped(here, linker):
    variables = {"PROFCC_CONTINUOUS": 1}
    here.profcc("-c main.c", env={**variables, "PROFCC_CC": GCC})
    here.profcc("-c part.c", env={**variables, "PROFCC_CC": NEWEST})
    assert "configured with PROFCC_CC" in here.refused([linker], "main.o part.o", env=variables)
    assert not (here / "a.out").exists()


def test_cold_function_coverage_is_continuous(here):
    here.write("samples", "other:1:1\n 1: 1\n")
    here.cc("-O1 -g -fprofile-sample-use=samples -fprofile-generate-cold-function-coverage",
            "-mllvm -pgo-treat-unknown-as-cold main.c part.c")
    here.run("./a.out", status=KILLED)
    assert here.counters()["counted"] == [1]


def test_no_negation_undoes_coverage(here):
    here.cc("-w --coverage -fno-profile-arcs main.c part.c")
    here.run("./a.out", status=KILLED)
    assert here.reported()["counted"] == 1
    here.data("clean")
    here.use(GCC).cc("--coverage -fno-profile-arcs main.c part.c")
    assert survives(here)


def test_with_the_toolchains_runtime_both_builds_do_without_values(here):
    here.environment["PROFCC_TARGETS"] = here.write("table",
                                                    """{version: 1, targets: [{name: stock, match: {}, object_format: ELF,
        clang: {mechanism: relocate, runtime: toolchain, reason: for the test}}]}""")
    here.write("part.c", "void real(void) {} void (*volatile target)(void) = real; void counted(void) { target(); }")
    here.cc("-O2 -fprofile-generate main.c part.c")
    assert survives(here)
    here.cc("-O2 -c part.c", f"-fprofile-use={here.merge()}")
    assert "value sites" in here.run([here.compiler], "-O2 -c part.c -fprofile-use=merged.profdata", quiet=False).stderr

    assert "without %c" in here.profcc("--explain").stdout
    here.run("./a.out", status=KILLED, env=named("plain.profraw"))
    assert "unless its name has %c" in here.data("status plain.profraw", quiet=False).stderr


def test_xcrun_finds_the_tools_that_are_not_on_the_path(here):
    here.cc("-fprofile-generate main.c part.c")
    assert survives(here)
    here.script("bin/xcrun", f'[ "$*" = "--find llvm-profdata" ] && echo {beside(NEWEST, "llvm-profdata")}')
    assert here.data_json("merge", "-o out.profdata", env={"PATH": here / "bin"})["merged"] == 1


def test_msvc_links_are_not_incremental(here):
    assert "-Wl,/incremental:no" in here.dry_run("--target=x86_64-pc-windows-msvc -g", CONTINUOUS, "main.c")
