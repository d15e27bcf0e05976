"""profcc-data merge."""

import os
import re
import shutil

import pytest

from harness import CLANGS, CONTINUOUS, DATA, GCC, GCCS, KILLED, NEWEST, PROGRAMS, beside, named, on_terminal

VALUES = PROGRAMS / "values.c"


def merged_count(here, path="out"):
    shown = here.run([beside(here.compiler, "llvm-profdata")], "show --counts --function=counted", path).stdout
    return int(re.search(r"Function count: (\d+)", shown)[1])


@pytest.mark.parametrize("clang", CLANGS)
def test_clang_builds_with_the_result(here, clang):
    here.use(clang).cc("-O2 -fprofile-generate", VALUES)
    here.run("./a.out 5000", status=KILLED)
    assert here.data("merge -o trained/").stdout == (
        "Merged 1 file, skipped 0. Build with -fprofile-use=trained/default.profdata\n")
    remarks = here.cc("-O2 -fprofile-use=trained -Rpass=pgo-icall-prom -c", VALUES, quiet=False).stderr
    assert "Promote indirect call to hot with count 5000" in remarks


@pytest.mark.parametrize("generate, output", [
    ("-fprofile-generate", "obj/values.o"), ("-fprofile-generate", "{}/obj/values.o"),
    ("-fprofile-generate=raw", "obj/values.o")])
@pytest.mark.parametrize("gcc", GCCS)
def test_gcc_builds_with_the_result(here, gcc, generate, output):
    (here / "obj").mkdir()
    compile_it = ["-O2", "-c", VALUES, "-o", output.format(here.path)]
    here.use(gcc).cc(generate, compile_it)
    here.cc("obj/values.o")
    for machine in "one", "two":
        here.run("./a.out 2500", status=KILLED, env={"GCOV_PREFIX": machine})
    for _ in range(2):
        assert here.data_json("merge", "one two -o trained")["merged"] == 2
    here.cc("-fprofile-use=trained -Wmissing-profile -fdump-ipa-profile=log", compile_it)
    assert "5000" in (here / "log").read_text() and here.files("*.tmp*") == []


@pytest.mark.parametrize("folder", ["sys/kernel", "obj"])
def test_gcc_counts_merge_once_under_the_compilers_name(here, folder):
    (here / folder).mkdir(parents=True)
    here.use(GCC).cc("-fprofile-generate -ftest-coverage -D_GNU_SOURCE -c", PROGRAMS / "steps.c", f"-o {folder}/steps.o")
    here.cc(f"{folder}/steps.o")
    here.run("./a.out count 1")
    for machine in "one", "two":
        here.run("./a.out count 10", env={"GCOV_PREFIX": machine})
    here.data("merge -o first", folder.split("/")[0])
    notes = (here / folder / "steps.gcno").read_bytes()
    shutil.rmtree(here / folder)
    here.data("merge -o second first one two")
    result = here / "second" / f"{here.path}/{folder}/steps.gcda".replace("/", "#")
    result.with_suffix(".gcno").write_bytes(notes)
    assert here.gcov_count(files=[result]) == 21
    assert "is the output of merge" in here.data_refused("report second")


def test_gcc_pgo_after_a_coverage_build_in_the_same_folder(here):
    here.use(GCC).cc(CONTINUOUS, VALUES)
    here.cc("-O2 -fprofile-generate", VALUES)
    here.run("./a.out 5", status=KILLED)
    assert here.data_json("merge", "-o out")["skipped"] == []
    assert "cannot add coverage" in here.refused([GCC], CONTINUOUS, "-fprofile-use=out", VALUES)


def test_bad_files_are_skipped_named_and_counted(here):
    here.steps(CONTINUOUS)
    for name in "a", "b, with a comma", "c\nwith a break":
        here.run("./steps count 5", env=named(f"{name}.PROFRAW"))
    good = (here / "a.PROFRAW").read_bytes()
    bad = {"empty": b"", "text": b"text", "torn": good[:300], "records": good[:300] + b"\xff" * 100 + good[400:]}
    for name, content in bad.items():
        here.write(f"{name}.profraw", content)
    result = here.data("merge -o out", quiet=False)
    assert "Merged 3 files, skipped 4" in result.stdout and merged_count(here) == 15
    assert sorted(re.findall(r"skipped (\w+)\.profraw: ", result.stderr)) == sorted(bad)

    before = (here / "out").read_bytes()
    assert "--strict allows no skipped file, and there are 4" in here.data_refused("merge --strict -o out")
    assert "no profile could be used" in here.data_refused("merge -o out torn.profraw records.profraw")
    assert "will not overwrite" in here.data_refused("merge -o a.PROFRAW")
    assert (here / "out").read_bytes() == before and here.files("*.tmp") == []


def test_a_bad_gcda_is_skipped_and_strict_writes_nothing(here):
    here.use(GCC).steps("-fprofile-generate")
    here.run("./steps")
    here.write("torn.gcda", (here / "steps.gcda").read_bytes()[:-4])
    assert "--strict" in here.data_refused("merge --strict -o out") and not list(here.path.glob("out*"))
    assert len(here.data_json("merge", "-o out", quiet=False)["skipped"]) == 1
    here.write("mine/notes.txt", "precious")
    assert "write to another place" in here.data_refused("merge -o mine")


def test_the_output_is_replaced_in_one_step(here):
    here.steps(CONTINUOUS)
    here.run("./steps count 1")
    here.data("merge -o out")
    os.link(here / "out", here / "reader")
    here.run("./steps count 1")
    here.data("merge -o out")
    assert (merged_count(here, "reader"), merged_count(here)) == (1, 2)
    here.write("keep.c", "precious")
    assert "will not overwrite" in here.data_refused("merge -o keep.c")


def test_profiles_of_several_clangs_and_modules_count_once(here):
    for clang in CLANGS:
        here.use(clang).library("first", CONTINUOUS)
        here.steps(CONTINUOUS, "-DWITH_PLUGINS")
        here.run("./steps count 5 load ./libfirst.so fork 1 count 1 end wait", env=named(f"{CLANGS.index(clang)}.profraw"))
    (here / "again.profraw").symlink_to("0.profraw")
    (here / "loop").symlink_to(".")
    here.data("merge -o out . 0.profraw")
    assert merged_count(here) == 6 * len(CLANGS)


def test_kinds_that_cannot_be_merged_are_named(here):
    for flags in CONTINUOUS, "-fprofile-generate":
        here.steps(flags)
        here.run("./steps")
    assert "cannot be merged" in here.data_refused("merge -o out")
    here.use(GCC).steps(CONTINUOUS)
    here.run("./steps")
    assert "steps.gcda is gcc's" in here.data_refused("merge -o out")


def test_ten_thousand_files_with_progress(here):
    here.use(NEWEST).write("a.c", "void counted(void) {}\nint main(void) { counted(); }\n")
    here.cc(CONTINUOUS, "a.c")
    here.run("./a.out", env=named("0.profraw"))
    content = (here / "0.profraw").read_bytes()
    for index in range(1, 10_000):
        here.write(f"many/{index % 7}/{index}.profraw", content)
    shown = on_terminal(here, DATA, "merge -o out")
    assert "Merging profiles: 5005 of 10000" in shown and "Merged 10000 files" in shown
    assert merged_count(here) == 10_000 == here.reported()["counted"]
    here.data("clean")
    assert here.files() == []
