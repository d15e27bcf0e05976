"""Which files, lines and branches a report has, and when a threshold may pass."""

import json
import os

import pytest

from harness import BOTH, CONTINUOUS, DATA, GCC, GCCS, NEWEST

MAIN = "int main(void) { return 0; }\n"
HEADER = "static inline int one(void) { return 1; }\n"
USER = '#include "h.h"\nint main(void) { return one() - 1; }\n'


def build_and_run(here, compiler, *arguments, **options):
    here.use(compiler).cc(CONTINUOUS, *arguments, **options)
    here.run("./a.out", cwd=options.get("cwd", here.path))
    return here


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("flags, variable, is_system", [
    ("-I dep", None, False), ("-isystem dep", None, True), ("-isystem{top}/x/../dep/", None, True),
    ("-idirafter dep", None, True),
    ("", "dep", True), ("-isystem dep -I dep", None, True), ("-isystem {top}/dep -ffile-prefix-map={top}=.", None, True),
    ("-isystem . -I dep", None, False)])
def test_system_headers_are_those_of_the_compiler(here, compiler, flags, variable, is_system):
    here.write("dep/h.h", HEADER), here.write("x/m.c", USER)
    build_and_run(here, compiler, flags.format(top=here.path), "x/m.c", env={"C_INCLUDE_PATH": variable})
    assert sorted(here.sources()) == ["dep/h.h", "x/m.c"][is_system:]


@pytest.mark.parametrize("library", ["a", "z"])
def test_a_header_that_only_some_units_take_for_the_systems_has_the_counts_of_all(here, library):
    here.write("dep/h.h", HEADER)
    here.use(GCC).cc(CONTINUOUS, "-I dep -c", here.write(f"{library}.c", '#include "h.h"\nint idle(void) { return one(); }\n'))
    build_and_run(here, GCC, "-isystem dep", here.write("m.c", USER), f"{library}.o")
    assert here.sources()["dep/h.h"].lines == {1: 1}


def test_marking_a_system_folder_changes_nothing_for_gcov(here):
    here.write("dep/h.h", HEADER)
    build_and_run(here, GCC, "-isystem dep", here.write("m.c", USER))
    assert sorted(os.path.relpath(here / source["file"], here.path) for source in here.gcov()) == ["dep/h.h", "m.c"]
    assert list(here.sources("--include dep")) == ["dep/h.h"]


@pytest.mark.parametrize("compiler", BOTH)
def test_a_header_can_call_itself_a_system_header(here, compiler):
    here.write("h.h", "#pragma GCC system_header\n" + HEADER)
    assert list(build_and_run(here, compiler, here.write("m.c", USER)).sources()) == ["m.c"]


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("place", ["/usr/src/my-app", "/usr/my-app", "/home/lib/gcc/plugin"])
def test_a_project_is_not_hidden_by_its_place(here, compiler, place):
    here.write("include/h.h", HEADER)
    build_and_run(here, compiler, f"-ffile-prefix-map={here.path}={place} -I", here / "include", here.write("m.c", USER))
    assert [file["path"] for file in here.data_json("report")["files"]] == [f"{place}/include/h.h", f"{place}/m.c"]


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("root", ["=.", "/="])
def test_prefix_mapped_paths_resolve_from_any_folder(here, compiler, root):
    (here / "out/debug").mkdir(parents=True)
    build_and_run(here, compiler, f"-ffile-prefix-map={here.path}{root}", here.write("src/m.c", MAIN), cwd=here / "out/debug")
    assert list(here.sources()) == list(here.sources(cwd=here / "out/debug")) == ["src/m.c"]


@pytest.mark.parametrize("compiler", BOTH)
def test_odd_names_stay_whole_and_json_is_utf8(here, compiler):
    for name in "-dash", "l\udce9tin", "two\nlines":
        here.write(f"{name}/m.c", MAIN)
        build_and_run(here, compiler, "m.c", cwd=here / name)
    files = json.loads(here.run(["sh", "-c", '"$0" report --json | iconv -f UTF-8 -t UTF-8', DATA]).stdout)["files"]
    assert [(file["path"].split("/")[-2], file["missing"]) for file in files] == [
        ("-dash", False), ("l\ufffdtin", False), ("two\nlines", False)]


def test_a_path_map_that_matches_nothing_is_reported(here):
    build_and_run(here, NEWEST, here.write("m.c", MAIN))
    warnings = here.data(f"report --path-map /nowhere=/here --path-map {here.path}={here.path}", quiet=False).stderr
    assert warnings.count("matches nothing") == 1 and "/nowhere=/here matches nothing" in warnings


@pytest.mark.parametrize("compiler", [NEWEST, *GCCS])
def test_code_that_never_ran_is_counted_or_included(here, compiler):
    here.write("h.h", HEADER + "static inline int two(void) { return 2; }\n")
    here.write("idle.c", '#include "h.h"\nint idle(int x) {\n    return x ? two() : one(); }\n')
    here.use(compiler).cc(CONTINUOUS, "-c idle.c", here.write("m.c", USER))
    here.run("ar rc libx.a idle.o")
    (here / "idle.o").unlink()
    here.cc(CONTINUOUS, here.write("other.c", MAIN), "-o other")
    assert here.data_json("report --all")["total"]["lines"]["covered"] == 0
    build_and_run(here, compiler, "m.o libx.a")
    assert sorted(here.sources("--only-run")) == ["h.h", "m.c"]
    some, every = here.data_json("report --only-run"), here.data_json("report")
    assert some["never_ran"]["lines"] == every["total"]["lines"]["total"] - some["total"]["lines"]["total"] >= 3
    assert "code that never ran" in here.data("report --only-run").stdout and "never ran" not in here.data("report").stdout
    sources = here.sources("--all")
    assert (sources["idle.c"].lines, sources["idle.c"].branches) == ({2: 0, 3: 0}, {3: [0, 0]})
    assert sources["h.h"].functions == {"one": 1, "two": 0} and sources["other.c"].lines == {1: 0}


MARKED = """volatile int v;
int idle(void) { // GCOVR_EXCL_FUNCTION
    return v; }
int main(void) {
    if (v == 1) // LCOV_EXCL_BR_LINE
        v = 5; // GCOVR_EXCL_LINE
    // LCOV_EXCL_START
    if (v == 2) /* GCOV_EXCL_START */
        v = 6; /* GCOV_EXCL_STOP */
    v = 0; // LCOV_EXCL_STOP
    // LCOV_EXCL_BR_START
    if (v == 3) v = 7;
    // LCOV_EXCL_BR_STOP
    if (v == 4) v = 8; // GCOVR_EXCL_BR_WITHOUT_HIT: 1/2
    if (v == 5) v = 9;
    return 0; }
"""


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_markers_exclude_lines_and_branches(here, compiler, ending):
    source = build_and_run(here, compiler, here.write("m.c", MARKED.replace("\n", ending))).sources()["m.c"]
    assert (sorted(source.lines), list(source.functions)) == ([4, 5, 10, 12, 14, 15, 16], ["main"])
    assert source.branches == {14: [1], 15: [0, 1]}
    assert sorted(here.sources("--no-markers")["m.c"].branches) == [5, 8, 12, 14, 15]


def test_markers_that_do_not_pair_up_are_named(here):
    build_and_run(here, NEWEST, here.write("m.c", "// LCOV_EXCL_BR_STOP\n\n// LCOV_EXCL_START\n" + MAIN))
    result = here.data("report --lcov -", quiet=False)
    assert "m.c:3: LCOV_EXCL_START has no STOP" in result.stderr and "m.c:1: LCOV_EXCL_BR_STOP has no START" in result.stderr
    assert "DA:4,1" in result.stdout


@pytest.mark.parametrize("gcc", GCCS)
def test_branches_for_exceptions_can_be_left_out(here, gcc):
    here.write("e.cc", "struct Guard { ~Guard(); };\nint work(int);\nvoid pick(int x) {\n    Guard g;\n    if (work(x))\n"
                       "        work(1); // LCOV_EXCL_EXCEPTION_BR_LINE\n    work(2);\n}\n")
    here.write("m.cc", "struct Guard { ~Guard(); }; Guard::~Guard() {} int work(int x) { return x; } void pick(int);\n"
                       "int main() { pick(0); pick(1); pick(1); }\n")
    here.use(gcc).cxx(CONTINUOUS, "e.cc m.cc")
    here.run("./a.out")
    assert here.sources()["e.cc"].branches == {5: [2, 1, 3, 0], 7: [3, 0]}
    assert here.sources("--exclude-throw-branches")["e.cc"].branches == {5: [2, 1]}


@pytest.mark.parametrize("compiler, loss", [(NEWEST, "bad"), (NEWEST, "*.profraw"), (GCC, "bad.gcno"), (GCC, "bad.gcda")])
def test_a_threshold_does_not_pass_on_missing_data(here, compiler, loss):
    for name in "good", "bad":
        here.use(compiler).cc(CONTINUOUS, here.write(f"{name}.c", MAIN), "-o", name)
        here.run(f"./{name}", env={"LLVM_PROFILE_FILE": f"{name}.profraw"})
    here.data("report --fail-under 90 --strict")
    if loss.endswith(("raw", "gcda")):
        here.write(loss.replace("*", "bad"), "")
    else:
        (here / loss).unlink()
    assert "the data of 1 file is missing" in here.data("report --fail-under 40", status=2, quiet=False).stderr
    here.data("report --fail-under 40 --allow-skipped", quiet=False)
    assert here.data_json("report", quiet=False)["skipped"][0]["missing_data"]
    assert "--strict allows no skipped file" in here.data_refused("report --strict")


def test_an_earlier_builds_profile_is_not_missing_data(here):
    for text in MAIN, "\n" + MAIN.replace("0", "1 - 1"):
        build_and_run(here, NEWEST, here.write("m.c", text))
    assert "an earlier build" in here.data("report --fail-under 100", quiet=False).stderr
