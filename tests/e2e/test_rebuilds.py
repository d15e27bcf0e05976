"""Sources are matched by their content, and what earlier builds left behind does no harm."""

import os
import time

import pytest

from cargo import rustc
from harness import BOTH, CONTINUOUS, GCC, KILLED, NEWEST, need

WAYS = [(NEWEST, CONTINUOUS), (GCC, CONTINUOUS), (NEWEST, "--coverage")]
LIBRARY = '#include "sign.h"\nint library(int x)\n{\n    if (x == 1)\n        return sign(x);\n    return 0;\n}\n'
SIGN = "static inline int sign(int x)\n{\n    return x > 0;\n}\n"
TEST = "int library(int);\nint main(int count, char **words) { library(count); }\n"


def age(path, seconds):
    os.utime(path, (time.time() + seconds,) * 2)


def edit(path, old, new, seconds=None):
    path.write_text(path.read_text().replace(old, new))
    if seconds:
        age(path, seconds)


def changed(here):
    return [file["path"] for file in here.data_json("report --root .")["files"] if file["changed"]]


def build(here, *flags, tests=("first",), library="library"):
    here.cc(*flags, f"-c {library}.c")
    for name in tests:
        here.cc(*flags, "-c", here / f"{name}.c" if (here / f"{name}.c").exists() else here.write(f"{name}.c", TEST))
        here.cc(*flags, f"{name}.o {library}.o -o {name}")


@pytest.fixture
def project(here):
    here.write("library.c", LIBRARY)
    here.write("sign.h", SIGN)
    return here


@pytest.mark.parametrize("compiler, flag", [*WAYS, (NEWEST, f"{CONTINUOUS} -gz -flto"),
                                            (GCC, f"{CONTINUOUS} -ffile-prefix-map=$PWD=.")])
@pytest.mark.parametrize("name", ["library.c", "sign.h"])
def test_other_bytes_are_a_change_and_other_times_are_not(project, compiler, flag, name):
    here = project.use(compiler)
    build(here, flag.replace("$PWD", str(here.path)))
    here.run("./first")
    for path in here.files("*.[ch]"):
        age(path, 60)
    assert "Changed" not in here.data("report --fail-under 1").stdout
    edit(here / name, "x", "y", -3600)
    assert changed(here) == [name]
    assert f"present text of {name}" in here.data("report --fail-under 1", status=2, quiet=False).stderr
    here.data("report --fail-under 1 --allow-skipped")


def test_rust_sources_are_matched_by_content(here):
    rustc(here, "fn main() {\n    let _x = 1;\n}\n", "-Cinstrument-coverage")
    here.run("./main")
    age(here / "main.rs", 60)
    assert changed(here) == []
    edit(here / "main.rs", "1", "2", -3600)
    assert changed(here) == ["main.rs"]


def test_without_digests_times_decide_unless_all_are_new(project):
    build(project, CONTINUOUS, "-gdwarf-4")
    project.run("./first")
    age(project / "library.c", 60)
    assert changed(project) == ["library.c"]
    for path in project.files("*.[ch]"):
        age(path, 60)
    assert changed(project) == []


@pytest.mark.parametrize("compiler", BOTH)
def test_a_compiler_cache_gives_no_digest_of_an_earlier_text(here, compiler):
    for comment in "one", "two", "one":
        here.write("a.c", f"int main(void) {{ return 0; }} /* {comment} */\n")
        here.profcc(need("ccache"), [compiler], CONTINUOUS, "-c a.c", env={"CCACHE_DIR": here / "cache"})
        here.use(compiler).cc("a.o")
        here.data("run --clean ./a.out")
        assert changed(here) == []


@pytest.mark.parametrize("compiler, flag", WAYS)
def test_the_loop_of_edit_build_test_and_report(project, compiler, flag):
    here = project.use(compiler)
    build(here, flag, tests=["first", "second"])
    here.run("./first")
    here.run("./second")
    assert here.reported()["library.c", 5] == 2

    edit(here / "library.c", "x == 1", "x == 2")
    build(here, flag)
    assert here.reported(quiet=False)["library.c", 4] == 0
    here.run("./first", quiet=False)
    counts = here.reported("--fail-under 10", quiet=False)
    assert (counts["library.c", 4], counts["library.c", 5]) == (1, 0)

    (here / "library.c").rename(here / "renamed.c")
    (here / "second").unlink()
    build(here, flag, library="renamed")
    here.run("./first", quiet=False)
    assert "library.c" not in here.sources(quiet=False)


@pytest.mark.parametrize("compiler", BOTH)
def test_a_program_that_was_rebuilt_and_not_run_is_missed_or_missing(project, compiler):
    here = project.use(compiler)
    build(here, CONTINUOUS, tests=["first"])
    here.cc(CONTINUOUS, here.write("other.c", "int main(void) { return 0; }\n"), "-o other")
    here.run("./first")
    here.run("./other")
    here.cc(CONTINUOUS, here.write("other.c", "int main(int n, char **w) {\n    return n > 5 && w;\n}\n"), "-o other")
    assert here.sources(quiet=False)["other.c"].functions == {"main": 0}


@pytest.mark.parametrize("command", ["../built/program", "env ../built/program", ["sh", "-c", "cd ../built && ./program"]])
@pytest.mark.parametrize("compiler", BOTH)
def test_clean_resets_a_build_folder_that_lies_outside(here, compiler, command):
    source = here.write("src/a.c", "#include <signal.h>\nint main(int count, char **words) {\n    if (count > 1)\n"
                        "        raise(SIGKILL);\n}\n")
    neighbour = here.write("other/kept.gcda", b"adcg")
    here.write("built/notes" if isinstance(command, str) else "built/config.status", "")
    here.use(compiler).cc(CONTINUOUS, source, "-o program", cwd=here / "built")
    here.data("run ../built/program killed", cwd=here / "src", status=KILLED)
    printed = here.data("run --clean --report --", command, cwd=here / "src").stdout
    counts = here.reported("src built")
    assert (counts["a.c", 3], counts["a.c", 4]) == (1, 0) and neighbour.exists() and "a.c " in printed


def test_stock_tools_read_a_gcno_with_its_list_of_sources(project):
    for compiler, gcov in (GCC, "gcov-12"), (NEWEST, "llvm-cov-22 gcov"):
        build(project.use(compiler), "--coverage")
        project.data("run --clean ./first")
        assert (project / "library.gcno").read_bytes().endswith(b"profcc sources 1")
        assert "1:    5:" in project.run(gcov, "-t library.gcda").stdout


@pytest.mark.parametrize("compiler, flag", WAYS)
def test_a_test_that_has_been_removed_passes_no_gate(project, compiler, flag):
    build(project.use(compiler), flag, tests=("first", "second"))
    project.run("./first")
    project.run("./second more")
    project.data("report --fail-under 100")
    (project / "second.c").unlink()
    assert "has been removed" in project.data("report --fail-under 100", status=2, quiet=False).stderr
    project.data("run --clean ./first")
    assert project.sources().keys() == {"first.c", "library.c", "sign.h"}


@pytest.mark.parametrize("compiler", BOTH)
def test_a_program_whose_source_was_generated_and_removed_counts(project, compiler):
    build(project.use(compiler), CONTINUOUS, tests=("first", "second"))
    (project / "second.c").rename(project / "second.y")
    project.run("./first")
    project.run("./second more")
    project.data("report --fail-under 100")


@pytest.mark.parametrize("compiler", BOTH)
def test_a_target_that_has_been_removed_leaves_no_header_behind(project, compiler):
    build(project.use(compiler), CONTINUOUS)
    project.cc(CONTINUOUS, project.write("alone.c", "int main(void) { return 0; }\n"))
    project.run("./a.out")
    edit(project / "sign.h", "x > 0", "0 < x")
    assert "if that is built no more" in project.data("report --fail-under 1", status=2, quiet=False).stderr
    for name in "library.c", "first.c":
        (project / name).unlink()
    assert project.sources("--fail-under 100").keys() == {"alone.c"}
