"""Full PGO data from a killed process: call targets, sizes and vtables."""

import re

import pytest

from harness import CLANGS, KILLED, PROGRAMS, beside, named


@pytest.mark.parametrize("clang", CLANGS)
def test_values_add_up_over_killed_runs_and_drive_optimisation(here, clang):
    here.use(clang).cc("-O2 -fPIE -pie -fprofile-generate", PROGRAMS / "values.c")
    for calls in 3000, 2000:
        here.run("./a.out", calls, status=KILLED)
    assert len(here.files()) == 1
    assert here.values("--ic-targets", "dispatch") == {"hot": 5000, "cold": 20, "": 10}
    assert here.values("--memop-sizes", "copy") == {"8": 5000, "65": 2, "513": 2}

    remarks = here.cc("-O2 -fPIE -c -Wall -Rpass=pgo", f"-fprofile-use={here.merge()}",
                      PROGRAMS / "values.c", quiet=False).stderr
    assert "Promote indirect call to hot with count 5000 out of 5030" in remarks
    assert "optimized memcpy with count 5000 out of 5004" in remarks
    assert "warning" not in remarks


@pytest.mark.parametrize("clang", CLANGS)
def test_a_full_site_is_merged_as_the_toolchains_is(here, clang):
    def listing(profile):
        shown = here.run([beside(clang, "llvm-profdata")], "show --all-functions --ic-targets --memop-sizes", profile).stdout
        return sorted(re.findall(r"^\s*\[ *\d+,.*", shown, re.M))

    here.use(clang).run([clang], "-O2 -fprofile-generate -mllvm -vp-counters-per-site=32", PROGRAMS / "values.c")
    here.run("./a.out 5000 crowded", env=named("stock.raw", EXIT_CLEANLY=1))
    expected = listing(here.merge(["stock.raw"], "stock.profdata"))
    here.cc("-O2 -fprofile-generate", PROGRAMS / "values.c")
    here.run("./a.out 5000 crowded", status=KILLED)
    here.data("merge -o ours.profdata")
    assert listing("ours.profdata") == expected and any("hot" in row and " 5000 " in row for row in expected)


@pytest.mark.parametrize("rare", ["own", "foreign"])
def test_many_rare_targets_do_not_outrank_a_common_one(here, rare):
    names = [f"rare{number}" for number in range(90)]
    here.write("rare.c", "volatile int v;" + "".join(f"void {name}(void) {{ v += {len(name)}; }}" for name in names))
    here.write("main.c", "".join(f"void {name}(void);" for name in names) + f"""
        extern volatile int v;
        __attribute__((noinline)) void common(void) {{ v += 1000; }}
        void (*volatile usual)(void) = common, (*volatile rest[])(void) = {{{", ".join(names)}}};
        __attribute__((noinline)) void dispatch(void (*handler)(void)) {{ handler(); v++; }}
        int main(void) {{ for (int i = 0, k = 0; i < 150000; i++) dispatch(i % 5 < 2 ? usual : rest[k++ % 90]); }}""")
    here.cc("-fPIC -shared rare.c -o rare.so")
    here.cc("-O2 -fprofile-generate main.c", "rare.c" if rare == "own" else "./rare.so")
    here.run("./a.out")
    remarks = here.cc(f"-O2 -c -Rpass=pgo-icall-prom -fprofile-use={here.merge()} main.c", quiet=False).stderr
    assert "Promote indirect call to common with count 60000" in remarks


def test_a_function_that_another_module_overrides_is_still_known(here):
    here.use("clang-14")  # Later versions record the address of the module's own copy.
    here.write("shared.h", "__attribute__((noinline)) inline void target() { asm volatile(\"\"); }\n")
    here.write("library.cpp", '#include "shared.h"\nvoid (*volatile pointer)() = target;\n'
               "void call() { pointer(); }")
    here.write("main.cpp", '#include "shared.h"\nvoid call(); void (*volatile mine)() = target;\n'
               "int main() { call(); call(); }")
    here.cxx("-fprofile-generate -fPIC -shared library.cpp -o liblibrary.so")
    here.cxx("-fprofile-generate main.cpp -L. -llibrary -Wl,-rpath,$ORIGIN")
    here.run("./a.out")
    here.run("./a.out")
    assert here.values("--ic-targets", "_Z4callv") == {"_Z6targetv": 4} and len(here.files()) == 2


def test_vtables_add_up_over_killed_runs(here):
    here.use("clang-22").cxx("-O1 -fprofile-generate -mllvm -enable-vtable-value-profiling",
                             PROGRAMS / "shapes_main.cpp", PROGRAMS / "shapes_other.cpp")
    for _ in range(2):
        here.run("./a.out", status=KILLED)
    assert here.values("--show-vtables", "_Z10other_fileRK5Shapei",
                  merge_options="--keep-vtable-symbols") == {"_ZTV6Square": 8}
    assert here.values("--ic-targets", "_Z10other_fileRK5Shapei") == {"_ZNK6Square5sidesEv": 8}
