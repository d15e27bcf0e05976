"""profcc-data report."""

import re
import shutil

import pytest

from harness import (BOTH, CLANGS, CONTINUOUS, DATA, GCC, GCCS, KILLED, NEWEST, PROGRAMS, named,
                     need, on_terminal)

MAIN = """#include <signal.h>
int sign(int value);
int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++)
        sign(i + 1);
    return argc > 1 ? raise(SIGKILL) : 0;
}
"""
SIGN = """int sign(int value) {
    if (value > 0)
        return 1;
    return 0; }
int unused(void) { return 2; }
"""


def build(here, *flags):
    here.write("src/main.c", MAIN)
    here.write("lib/sign.c", SIGN)
    here.cc(CONTINUOUS, *flags, "-c src/main.c lib/sign.c")
    here.cc(*flags, "main.o sign.o -o app")
    return here


@pytest.fixture(params=BOTH)
def app(here, request):
    build(here.use(request.param)).run("./app kill", status=KILLED)
    return here


def figures(entry):
    return [(entry[kind]["covered"], entry[kind]["total"]) for kind in ("lines", "functions", "branches")]


def names(answer):
    return [entry["path"].rsplit("/", 1)[1] for entry in answer["files"]]


@pytest.mark.parametrize("compiler", CLANGS + GCCS)
def test_no_arguments_give_the_table(here, compiler):
    build(here.use(compiler)).run("./app")
    here.run("./app kill", status=KILLED)
    lines = here.data("report").stdout.splitlines()
    assert lines[0].split() == ["File", "Lines", "Functions", "Branches"] + ["Regions"] * ("clang" in compiler)
    assert lines[1].split()[:7] == ["lib/sign.c", "60.0%", "3/5", "50.0%", "1/2", "50.0%", "1/2"]
    assert [line.split()[0] for line in lines[2:4]] == ["src/main.c", "Total"]
    assert lines[5].startswith("1 of 2 runs ended abruptly. Lines just after the point of death")
    answer = here.data_json("report")
    assert figures(answer["files"][0]) == [(3, 5), (1, 2), (1, 2)] and answer["files"][0]["lines"]["percent"] == 60
    assert (answer["version"], answer["runs"], answer["abrupt_runs"], answer["live_runs"]) == (1, 2, 1, 0)
    counts = here.reported()
    assert (counts["sign"], counts["unused"], counts["sign.c", 3], counts["main.c", 4]) == (6, 0, 6, 8)
    assert here.journals() == []


def test_colour_is_for_terminals(app):
    assert "\033" not in app.data("report").stdout
    assert "\033[33m 60.0%\033[0m" in on_terminal(app, DATA, "report")
    assert "\033[3" not in on_terminal(app, DATA, "report", env={"NO_COLOR": "1"})


def test_lcov_reads_the_tracefile(app):
    app.data("report --lcov out/all.info")
    total = figures(app.data_json("report")["total"])
    summary = app.run(need("lcov"), "--summary out/all.info --rc lcov_branch_coverage=1", quiet=False)
    assert [tuple(map(int, pair)) for pair in re.findall(r"\((\d+) of (\d+)", summary.stdout + summary.stderr)] == total
    assert app.data("report --lcov /dev/stdout").stdout.startswith((app / "out/all.info").read_text())


def test_html_has_each_source_and_keeps_names_as_text(here):
    name = "<b>$(touch x) & 'ü'.c"
    here.write(name, "int main(void) {\n    return 1 < 0; /* <script> */\n}\n")
    here.cc(CONTINUOUS, [name])
    here.run("./a.out")
    here.data("report --html pages", env={"PATH": "/nowhere"})
    pages = "".join(path.read_text(errors="replace") for path in here.files("*.html"))
    assert (here / "pages/index.html").exists() and "&lt;script&gt;" in pages
    assert "<b>$" not in pages and "<script>" not in pages and not here.files("x")


@pytest.mark.parametrize("saved", [SIGN.encode(), b"\xef\xbb\xbf" + SIGN.replace("\n", "\r\n").encode()],
                         ids=["plain", "bom-crlf"])
def test_show_prints_the_source_with_its_counts(app, saved):
    app.write("lib/sign.c", saved)
    expected = ("lib/sign.c\n    1|        3|int sign(int value) {\n    2|        3|    if (value > 0)\n"
                "    3|        3|        return 1;\n    4|        0|    return 0; }\n")
    for name in "sign.c", "./lib/sign.c":
        assert app.data("report --show", name).stdout.startswith(expected)
    assert "no source named other.c" in app.data_refused("report --show other.c")


def test_sources_that_have_changed_or_gone_are_named(app):
    assert "Changed" not in app.data("report").stdout
    app.write("lib/sign.c", (app / "lib/sign.c").read_text() + "\n")
    (app / "src/main.c").unlink()
    text = app.data("report").stdout
    assert "may be on the wrong lines: lib/sign.c.\n" in text and "may be needed: src/main.c.\n" in text
    assert [(entry["changed"], entry["missing"]) for entry in app.data_json("report")["files"]] == [
        (True, False), (False, True)]


def test_lcov_overwrites_neither_data_nor_a_log(app):
    log = app.write("log", "earlier\n")
    app.run(["sh", "-c", '"$0" report --lcov /dev/stdout >> log', DATA])
    assert log.read_text().startswith("earlier\nSF:") and app.data("report --lcov -").stdout.endswith("end_of_record\n")
    assert "will not overwrite" in app.data_refused("report --lcov main.gcda")
    assert "--lcov needs FILE" in app.data_refused("report --lcov --json")


def test_include_and_exclude(app):
    for options, expected in {"--include lib": "sign.c", "--include=src/": "main.c", "--exclude *n.c --include src": None,
                              "--exclude ma?n.*": "sign.c", f"--exclude {app.path}/lib": "main.c",
                              "--include ./lib/*.c": "sign.c", f"--exclude {app.path.name} --exclude lib": "main.c"}.items():
        if expected:
            assert names(app.data_json("report", options)) == [expected], options
        else:
            assert "loosen --include or --exclude" in app.data_refused("report", options)


def test_fail_under_has_its_own_status(app):
    app.data("run --clean ./app")
    app.data("report --include lib --fail-under 60%")
    result = app.data("report --include lib --fail-under 60.1", status=2, quiet=False)
    assert "lib/sign.c" in result.stdout and "under 60.1%" in result.stderr
    assert "a number from 0 to 100" in app.data_refused("report --fail-under lots")


@pytest.mark.parametrize("compiler", BOTH)
def test_data_copied_out_of_a_container(here, compiler):
    top = here.path
    here.path = top / "container"
    build(here.use(compiler)).run("./app kill", status=KILLED,
                                  env={"GCOV_PREFIX": top / "volume", **named(f"{top}/volume/%m.profraw")})
    here.path = top
    (top / "container").rename(top / "host")
    (top / "volume").rename(top / "copied")
    assert here.reported(f"copied --path-map {top}/container/=host")["sign"] == 3
    assert here.data(f"report copied --path-map {top}/container=host --show sign.c").stdout.startswith("host/lib/sign.c\n")
    assert not (top / "container").exists() and not (top / "volume").exists()


def test_a_moved_binary_is_found_or_named_with_binary(here):
    build(here).run("./app")
    (here / "app").rename(here / "other")
    assert here.reported()["sign"] == 3
    (here / "other").chmod(0o644)
    assert "is gone; say where it is with --binary" in here.data_refused("report")
    assert here.reported("--binary other")["sign"] == 3
    assert "wrote none of these profiles" in here.data_refused("report --binary", DATA)


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
def test_a_rebuilt_binary_is_missed_until_it_has_run(here, flags):
    def make(source):
        here.write("a.c", source)
        here.cc(CONTINUOUS, flags, "a.c")

    make("int main(int c, char **v) { return 0; }")
    here.run("./a.out")
    make("int main(int c, char **v) { if (c > 5) return 1; return 0; }")
    assert here.reported(quiet=False)["main"] == 0
    assert re.search(r"earlier build of .*a.out; run that again", here.data_refused("report --only-run"))
    here.run("./a.out")
    answer = here.data_json("report", quiet=False)
    assert answer["runs"] == 1 and "an earlier build" in answer["skipped"][0]["reason"]


def test_stale_gcc_counts_are_left_out(here):
    build(here.use(GCC)).run("./app")
    here.cc(CONTINUOUS, "-O1 -c lib/sign.c")
    here.run("./app")
    assert here.reported(quiet=False)["sign"] == 0
    assert "sign.gcda: it is stale" in here.data("report --only-run --fail-under 1", status=2, quiet=False).stderr


def test_a_report_in_the_build_folder_names_where_run_has_put_the_profiles(here):
    build(here.use(NEWEST))
    (here / "build/debug").mkdir(parents=True)
    (here / "app").rename(here / "build/debug/app")
    here.data("run -- build/debug/app")
    inside = {"cwd": here / "build/debug"}
    assert "in ../../profcc-profiles, so give the path ../..\n" in here.data_refused("report", **inside)
    assert here.data_json("report", "../..", **inside)["runs"] == 1
    here.data("clean")
    assert "run a program" in here.data_refused("report", cwd=here / "profcc-profiles")


def test_an_empty_result_names_the_cure(here):
    assert "found no profiles in the current folder; run a program" in here.data_refused("report")
    assert "cannot read nowhere: No such file" in here.data_refused("report nowhere")
    here.steps("-fprofile-generate")
    here.run("./steps")
    assert "'profcc-data merge' takes it" in here.data_refused("report")
    here.data("clean")
    here.steps("-fprofile-instr-generate")
    here.run("./steps")
    assert "build it with -fcoverage-mapping" in here.data_refused("report")


def test_a_missing_tool_names_the_cure(here):
    build(here).run("./app")
    message = here.data_refused("merge -o merged", env={"PATH": "/nowhere"})
    assert re.search(r"found no llvm-profdata for .*install it by 'apt install llvm-22'", message)
    assert "which" in here.data_refused("merge -o merged", env={"LLVM_PROFDATA": "nosuch"})


def test_unnumbered_tools_are_used_only_if_they_match(here):
    build(here.use("clang-19")).run("./app")
    for version, status in (22, 0), (19, 0), (14, 1):
        for tool in "llvm-cov", "llvm-profdata":
            here.script(f"bin/{tool}", f'exec {need(f"{tool}-{version}")} "$@"')
        here.data("merge -o merged", env={"PATH": here / "bin"}, status=status, quiet=not status)


def test_programs_libraries_and_compilers_add_up(here):
    for index, compiler in enumerate([CLANGS[0], NEWEST, GCC]):
        here.use(compiler).library(f"in{index}", CONTINUOUS)
        here.steps(CONTINUOUS, f"-DWITH_PLUGINS -O{index}", output=f"steps{index}")
        here.run(f"./steps{index} count 10 load ./libin{index}.so plugin 1 kill", status=KILLED,
                 env=named(f"one{index}.profraw"))
    counts = here.reported()
    assert [counts[name] for name in ("counted", "main", "in_library", "in0", "in2")] == [30, 3, 3, 2, 1]
    assert here.data_json("report")["abrupt_runs"] == 3


@pytest.mark.parametrize("compiler", BOTH)
def test_cxx_inline_functions_are_one_and_system_headers_are_left_out(here, compiler):
    here.use(compiler).write("uses.h", "#include <vector>\nstatic std::vector<int> numbers(3);\n")
    here.cxx(CONTINUOUS, "-include uses.h", PROGRAMS / "shapes_main.cpp", PROGRAMS / "shapes_other.cpp")
    here.run("./a.out", status=KILLED)
    assert here.reported()["_Z13shared_inlinei"] == 7
    assert set(names(here.data_json("report"))) == {"shapes.h", "shapes_main.cpp", "shapes_other.cpp"}


def test_a_stock_profile_is_read_with_binary(here):
    here.run([here.compiler], "-fprofile-instr-generate -fcoverage-mapping -D_GNU_SOURCE", PROGRAMS / "steps.c")
    for calls in 3, 4:
        here.run("./a.out count", calls, env=named("%p.profraw"))
    (here / "a.out").chmod(0o644)
    assert "give that with --binary" in here.data_refused("report")
    assert here.reported("--binary a.out")["counted"] == 7


def test_one_torn_file_costs_only_its_own_counts(app):
    app.data("recover")
    whole = app.files("*.profraw") or [app / "sign.gcda"]
    torn = app.write("torn" + whole[0].suffix, whole[0].read_bytes()[:90])
    result = app.data("report", quiet=False)
    assert torn.name in result.stderr and "cut short" in result.stderr and "1 file had to be skipped" in result.stdout
    assert app.reported(quiet=False)["sign"] == 3


def test_a_damaged_gcno_costs_only_its_own_unit(here):
    build(here.use(GCC)).run("./app")
    notes = (here / "main.gcno").read_bytes()
    here.write("main.gcno", notes[:len(notes) // 2 // 4 * 4] + b"\xff" * 9)
    answer = here.data_json("report", quiet=False)
    assert names(answer) == ["sign.c"] and answer["skipped"][0]["path"].endswith("main.gcda")


FORKS = """#include <sys/wait.h>
#include <unistd.h>
#define EITHER(condition) if (condition) wait(0); else sleep(1)
int main(void) {
    if (fork() >= 0) wait(0); else sleep(1);
    EITHER(getpid() > 0);
    if (getpid() > 0)
        wait(0);
    else
        sleep(1);
    return 0;
}
"""


@pytest.mark.parametrize("clang", CLANGS)
def test_no_wrapped_count_gets_out(here, clang):
    """Without line tables, the fork cannot be placed."""
    here.use(clang).write("forks.c", FORKS)
    here.cc(CONTINUOUS, "-g0 forks.c")
    here.run("./a.out")
    assert "18.4E" in here.llvm_cov("show", "a.out")
    counts = here.reported()
    assert (counts["forks.c", 5], counts["forks.c", 8], counts["forks.c", 10]) == (2, 2, 0)
    branches = re.findall(r"BRDA:(\d+),0,\d+,(\d+)", (here / "report.info").read_text())
    assert branches == [(str(line), count) for line in (5, 6, 7) for count in "20"]
    answer = here.data_json("report")
    assert answer["total"]["branches"]["percent"] == 50 and answer["corrected_counts"] > 0
    assert "came out negative" in here.data("report").stdout


@pytest.mark.parametrize("clang", [CLANGS[0], NEWEST])
def test_counts_past_32_bits_stay_whole(here, clang):
    here.use(clang).write("a.c", "int main(int c, char **v) {\n    if (c)\n        return 0;\n    return 1;\n}\n")
    here.cc(CONTINUOUS, "a.c")
    for _ in range(77):
        here.run("./a.out")
    profile, = here.files()
    few, many = (count.to_bytes(8, "little") for count in (77, 2**33 + 5))
    head, _, tail = profile.read_bytes().rpartition(2 * few)
    profile.write_bytes(head + 2 * many + tail)
    assert here.reported()["a.c", 3] == 2**33 + 5
    assert f"BRDA:2,0,0,{2**33 + 5}\n" in (here / "report.info").read_text()


def test_a_folder_that_cannot_be_written_is_still_reported(app, open_to_all):
    app.path.chmod(0o755)
    tool = shutil.copy(DATA, app / "tool")
    answer = app.run([tool], "report --lcov /dev/null --json", user=65534).stdout
    assert '"abrupt_runs":\t1' in answer and app.reported()["sign"] == 3


def test_nothing_is_left_in_the_temporary_folder(app):
    (app / "tmp").mkdir()
    app.data("report --html pages", env={"TMPDIR": "tmp"})
    app.data_refused("report --include nothing", env={"TMPDIR": "tmp"})
    assert list((app / "tmp").iterdir()) == []
