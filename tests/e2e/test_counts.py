"""Every kind of count that clang can make, from every stage of a program's life."""

import re

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, PROGRAMS, beside, need, since

MECHANISMS = [CONTINUOUS, CONTINUOUS + "=relocate", CONTINUOUS + "=remap"]


@pytest.mark.parametrize("flags", [*MECHANISMS, "-fprofile-generate"])
def test_constructors_and_destructors_count_in_every_run(here, flags):
    here.steps(flags, PROGRAMS / "lifetime.c")
    for runs in 1, 2, 3:
        here.run("./steps")
        assert here.count() == 5 * runs
    here.run("./steps kill", status=KILLED)
    assert here.count() == 18
    if flags == "-fprofile-generate":
        assert re.search(r"counted,\s+4 \]", here.show("--function=before_everything --ic-targets"))


@pytest.mark.parametrize("clang", CLANGS)
def test_an_object_without_relocation_survives_a_kill(here, clang):
    here.use(clang).run([need(clang)], "-fprofile-instr-generate -c", PROGRAMS / "library.c")
    here.steps(CONTINUOUS, "library.o")
    here.run("./steps count 2 library 3 fork 1 library 4 kill end wait kill", status=KILLED)
    assert (here.count(), here.count("library_counted")) == (2, 7)


def test_without_own_pages_such_an_object_keeps_its_counts_on_a_clean_exit(here):
    here.run([need(here.compiler)], "-fprofile-instr-generate -c", PROGRAMS / "library.c")
    here.steps(CONTINUOUS + "=relocate", "library.o")
    here.run("./steps count 2 library 3 fork 1 library 4 end wait")
    assert (here.count(), here.count("library_counted")) == (2, 7)


def test_a_module_that_cannot_be_continuous_says_so(here):
    here.run([need(here.compiler)], "-fprofile-instr-generate -D_GNU_SOURCE -c", PROGRAMS / "steps.c")
    flags = here.json([here.compiler], "--print-link-flags --json")["flags"]
    here.run([here.compiler], "steps.o -o steps", [flag for flag in flags if "pcc_llvm_pages" not in flag])
    assert "only on a clean exit" in here.run("./steps count 3", quiet=False).stderr
    assert here.count() == 3


@pytest.mark.parametrize("flags", [CONTINUOUS, "-fprofile-generate"])
def test_objects_of_another_format_are_reported(here, flags):
    here.use("clang-14").cc(flags, "-D_GNU_SOURCE -c", PROGRAMS / "steps.c")
    assert "steps.o was instrumented by another LLVM" in here.refused([need("clang-22")], flags, "steps.o -o steps")
    here.run("clang-22 steps.o -o steps", here.json("clang-22 --print-link-flags --json")["flags"])
    assert "one version of clang" in here.run("./steps count 3", quiet=False).stderr
    assert here.files() == []


@pytest.mark.parametrize("link_flags", [CONTINUOUS + " -fcoverage-mcdc", ""], ids=["same", "bare"])
@pytest.mark.parametrize("clang", since(18))
def test_mcdc_bitmaps(here, clang, link_flags):
    here.use(clang).cc(CONTINUOUS, "-fcoverage-mcdc -c", PROGRAMS / "conditions.c")
    here.cc(link_flags, "conditions.o")
    here.run("./a.out", status=KILLED)
    totals = here.coverage("a.out")["totals"]["mcdc"]
    assert (totals["covered"], totals["count"]) == (2, 2)


@pytest.mark.parametrize("clang", since(20))
def test_mcdc_bitmaps_by_relocation_alone(here, clang):
    here.use(clang).cc(CONTINUOUS + "=relocate -fcoverage-mcdc", PROGRAMS / "conditions.c")
    here.run("./a.out", status=KILLED)
    assert here.coverage("a.out")["totals"]["mcdc"]["covered"] == 2


@pytest.mark.parametrize("clang, flags", [
    *((clang, CONTINUOUS + " -mllvm -enable-single-byte-coverage") for clang in since(19)),
    *((clang, "-fprofile-generate -mllvm -pgo-block-coverage") for clang in since(17)),
    *((clang, "-fprofile-generate -mllvm -pgo-function-entry-coverage") for clang in since(14)),
])
def test_single_byte_coverage(here, clang, flags):
    here.use(clang).cc(flags, PROGRAMS / "conditions.c")
    for _ in range(2):
        here.run("./a.out", status=KILLED)
        counters = here.counters()
        assert (max(counters["both"]), max(counters["never"])) == (1, 0)


@pytest.mark.parametrize("clang", since(17))
def test_a_temporal_profile_has_the_order_of_first_calls(here, clang):
    here.use(clang).cc("-fprofile-generate -mllvm -pgo-temporal-instrumentation", PROGRAMS / "values.c")
    for _ in range(2):
        here.run("./a.out 5", status=KILLED)
        trace = here.show("--temporal-profile-traces").split("count=")[-1].split()[1:]
        assert trace == ["main", "dispatch", "hot", "cold", "copy"]
    assert here.count("hot") == 10


@pytest.mark.parametrize("flags", [CONTINUOUS, "-fprofile-generate"])
@pytest.mark.parametrize("lto", ["-flto -fuse-ld=lld", "-flto=thin -fuse-ld=lld", "-flto -fuse-ld=bfd"])
@pytest.mark.parametrize("clang", CLANGS)
def test_link_time_optimisation(here, clang, lto, flags):
    here.use(clang).steps("-O1", flags, lto, PROGRAMS / "library.c")
    here.run("./steps count 4 library 3 kill", status=KILLED)
    assert (here.count(), here.count("library_counted")) == (4, 3)


@pytest.mark.parametrize("lto", ["", "-flto -fuse-ld=lld", "-flto=thin -fuse-ld=lld"])
@pytest.mark.parametrize("clang", CLANGS)
def test_context_sensitive_pgo(here, clang, lto):
    here.use(clang).cc("-O2 -fprofile-generate=first", lto, PROGRAMS / "values.c")
    here.run("./a.out 1000", status=KILLED)
    first = here.merge(output="first.profdata")
    here.cc(f"-O2 -fprofile-use={first} -fcs-profile-generate=second", lto, PROGRAMS / "values.c")
    here.run("./a.out 700", status=KILLED)
    shown = here.show("--showcs --counts --function=dispatch", sorted((here / "second").iterdir()))
    assert sum(map(int, re.findall(r"\d+", shown.split("Block counts:")[1].split("\n")[0]))) == 715


@pytest.mark.parametrize("clang", CLANGS)
def test_the_build_id_is_in_the_profile(here, clang):
    here.use(clang).steps(CONTINUOUS)
    here.run("./steps kill", status=KILLED)
    build_id = re.search(r"Build ID: (\w+)", here.run("readelf -n steps").stdout)[1]
    assert build_id in here.run([beside(clang, "llvm-profdata")], "show --binary-ids", here.files()).stdout


@pytest.mark.parametrize("clang", since(18))
def test_a_profile_without_records_is_correlated_with_its_binary(here, clang):
    here.use(clang).steps(CONTINUOUS, "-mllvm -profile-correlate=binary")
    here.run("./steps count 6 kill", status=KILLED)
    text = here / here.merge(output="merged.txt", options="--text --binary-file=steps")
    assert re.search(r"^counted\n(.*\n){5}6\n", text.read_text(), re.MULTILINE)
