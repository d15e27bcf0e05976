"""Full PGO data from a killed process: call targets, sizes and vtables."""

import pytest

from harness import CLANGS, KILLED, PROGRAMS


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


def test_a_hot_target_gets_into_a_full_site_and_the_total_stays_exact(here):
    here.cc("-O2 -fprofile-generate", PROGRAMS / "values.c")
    here.run("./a.out 5000 crowded", status=KILLED)
    targets = here.values("--ic-targets", "dispatch")
    assert targets["hot"] == 5000 and sum(targets.values()) == 5055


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
