"""What `profcc-data run` sees of a death, and what becomes of its record."""

import os
import re
import shutil
import signal

import pytest

from harness import BOTH, CLANGS, CONTINUOUS, DATA, GCC, GCCS, KILLED, NEWEST, PROGRAMS
from test_run import await_state

SOURCE = (PROGRAMS / "endings.c").read_text()
CAUSES = {"kill": "SIGKILL", "segv": "SIGSEGV", "_exit": "_exit", "exit": "exit", "exec": "exec"}
CAVEAT = "may be shown as run"


def lines(mark):
    return [number for number, row in enumerate(SOURCE.splitlines(), 1) if f"/* {mark} */" in row]


def line(mark):
    return lines(mark)[0]


def build(here, compiler, flags=""):
    here.write("endings.c", SOURCE)
    here.use(compiler).cc(CONTINUOUS, flags, "-pthread -c endings.c")
    here.cc(CONTINUOUS, flags, "-pthread endings.o -o endings")


def check_counts(here, *arguments, **expected):
    counts = here.sources(*arguments)["endings.c"].lines
    assert [number for number in lines("never") if counts.get(number)] == []
    assert {mark: counts[line(mark.replace("__", " "))] for mark in expected} == expected


@pytest.mark.parametrize("compiler", CLANGS + GCCS)
def test_each_way_of_ending_is_corrected_and_placed(here, compiler):
    build(here, compiler)
    for way, cause in CAUSES.items():
        here.data("run --clean ./endings", way, "thread", status=None)
        check_counts(here, **{way: 1, "calls__end": 1, "waits": 1, "hang": 0})
        report = here.data_json("report")
        assert report["uncorrected_runs"] == 0 and CAVEAT not in here.data("report").stdout
        threads = [[(frame["function"], frame["line"]) for frame in thread]
                   for death in report["deaths"] for thread in death["threads"]]
        assert {death["cause"] for death in report["deaths"]} == {cause}
        assert threads[0] == [("end", line(way)), ("main", line("calls end"))]
        if (way, compiler in GCCS) != ("exec", True):
            assert threads[1:] == [[("wait_inlined", line("waits")), ("waiter", line("calls inlined"))]]
        assert report["deaths"][0]["threads"][0][0]["path"] == str(here / "endings.c")


@pytest.mark.parametrize("way", CAUSES)
@pytest.mark.parametrize("compiler", BOTH)
def test_a_function_that_forks_is_right(here, compiler, way):
    build(here, compiler)
    here.data("run ./endings", way, "alone 3")
    check_counts(here, **{way: 3, "forks": 3, "in__child": 3, "in__parent": 3, "after__children": 1, "calls__end": 0})
    assert here.data_json("report")["corrected_counts"] == 0


@pytest.mark.parametrize("compiler, flags", [(NEWEST, "-O2"), (NEWEST, "-O2 -g -gsplit-dwarf"), (NEWEST, "-static"),
                                             (GCC, "-O2"), (GCC, "-g -gdwarf-4 -no-pie")])
def test_other_kinds_of_build(here, compiler, flags):
    build(here, compiler, flags)
    here.data("run ./endings segv thread", status=-11)
    check_counts(here, segv=1, waits=1)


def test_the_symbols_of_a_large_mapping_are_not_taken_for_code(here):
    unused = "".join(f"static inline int unused{i}(int x) {{ return x ? x > 1 && x < 9 : {i}; }}\n" for i in range(3000))
    here.write("app.c", "static int last(int *p) { return *p; }\nint main(void) { return last(0); }\n" + unused)
    here.cc(CONTINUOUS, "-w app.c")
    here.data("run ./a.out", status=-11)
    assert [frame["function"] for frame in here.data_json("report")["deaths"][0]["threads"][0]] == ["last", "main"]


@pytest.mark.parametrize("compiler", BOTH)
def test_the_report_says_where_and_leaves_the_raw_files_alone(here, compiler):
    build(here, compiler)
    here.data("run ./endings segv", status=-11)
    here.data("recover")
    raw = {path: path.read_bytes() for path in here.files() + here.files("*.gcda")}
    assert f"1 run ended by SIGSEGV in end at endings.c:{line('segv')}." in here.data("report").stdout
    marked = [row for row in here.data("report --show endings.c").stdout.splitlines() if "died here" in row]
    assert len(marked) == 1 and marked[0].split("|")[0].strip() == str(line("segv"))
    assert raw and raw == {path: path.read_bytes() for path in raw}


@pytest.mark.parametrize("compiler", BOTH)
def test_only_what_was_not_corrected_is_flagged(here, compiler):
    build(here, compiler)
    here.data("run ./endings segv", status=-11)
    here.data("run --no-trace ./endings segv", status=-11)
    assert "2 of 2 runs ended abruptly, and 1 of those could not be corrected" in here.data("report").stdout
    build(here, compiler, "-g0")
    here.data("run --clean ./endings segv", status=-11)
    assert CAVEAT in here.data("report").stdout


@pytest.mark.parametrize("compiler", BOTH)
def test_a_record_is_applied_once_and_to_its_own_counts(here, compiler):
    build(here, compiler)
    for _ in range(2):
        here.data("run ./endings segv", status=-11)
    shutil.copy(here / "profcc-profiles/profcc.deaths", here.write("copy/profcc.deaths", ""))
    check_counts(here, segv=2, calls__end=2)
    here.data("snapshot -o before")
    check_counts(here, "before", segv=2)
    here.data("run ./endings kill", status=KILLED)
    check_counts(here, "--since before", segv=0, kill=1, calls__end=1)
    assert [death["cause"] for death in here.data_json("report", "--since before")["deaths"]] == ["SIGKILL"]
    here.data("merge -o merged")
    check_counts(here, segv=2, kill=1)

    here.data("recover")
    for path in here.files() + here.files("*.gcda"):
        path.unlink()
    here.data("run --no-trace ./endings kill", status=KILLED)
    assert (here.data_json("report")["deaths"], here.data_json("report")["uncorrected_runs"]) == ([], 1)
    here.data("clean")
    assert here.files("profcc-profiles/*.deaths") == []


@pytest.mark.parametrize("compiler", BOTH)
def test_a_record_fits_no_other_build(here, compiler):
    build(here, compiler)
    here.data("run ./endings segv", status=-11)
    record = (here / "profcc-profiles/profcc.deaths").read_bytes()
    here.data("clean")
    build(here, compiler, "-O1")
    here.data("run --no-trace ./endings segv", status=-11)
    here.write("profcc-profiles/profcc.deaths", record)
    assert here.data_json("report")["deaths"] == []


@pytest.mark.parametrize("compiler", BOTH)
def test_the_record_serves_on_another_machine(here, compiler):
    here.write("old/endings.c", SOURCE)
    here.use(compiler).cc(CONTINUOUS, "-pthread endings.c -o endings", cwd=here / "old")
    here.data("run ./endings segv", status=-11, cwd=here / "old")
    (here / "old").rename(here / "new")
    counts = here.sources("new", [f"--path-map={here / 'old'}={here / 'new'}"])["new/endings.c"].lines
    assert counts[line("segv")] == 1 and not any(counts.get(number) for number in lines("never"))


@pytest.mark.parametrize("compiler", BOTH)
def test_ten_thousand_deaths_take_little_room(here, compiler):
    build(here, compiler)
    here.data("run ./endings _exit alone 10000")
    assert sum(path.stat().st_size for path in (here / "profcc-profiles").iterdir()) < 200000
    check_counts(here, _exit=10000, in__parent=10000)
    assert [death["count"] for death in here.data_json("report")["deaths"]] == [10000]


@pytest.mark.parametrize("compiler", BOTH)
def test_a_stack_overflow(here, compiler):
    build(here, compiler)
    here.data("run ./endings overflow", status=-11)
    counts = here.sources()["endings.c"].lines
    assert counts[lines("never")[2]] <= 1 and counts[lines("never")[-1]] == 0
    assert here.data_json("report")["deaths"][0]["threads"][0][0]["function"] == "recurse"


def test_a_timeout_explains_itself(here):
    build(here, NEWEST)
    result = here.data("run --timeout 3 -- sh -c", ["(setsid ./endings hang thread &); sleep 100"], status=124, quiet=False)
    stacks = re.sub(r"\n +", " ", result.stderr)
    assert f"end at endings.c:{line('hang')} main at endings.c:{line('calls end')}" in stacks
    assert f"wait_inlined at endings.c:{line('waits')} waiter at endings.c:{line('calls inlined')}" in stacks
    assert "sleep (process" in stacks and result.stdout == "ready\n"
    assert here.data_json("report")["live_runs"] == 0
    check_counts(here, hang=1, waits=1)


@pytest.mark.parametrize("options", ["", "--timeout 100"])
def test_a_kill_of_run_itself_is_recorded(here, options):
    build(here, NEWEST)
    process = here.start(DATA, "run", options, "-- sh -c", ["echo $$; exec ./endings hang"], start_new_session=True)
    program = int(process.stdout.readline())
    assert process.stdout.readline() == "ready\n"
    await_state(program, "S")
    os.killpg(process.pid, signal.SIGKILL)
    assert process.communicate()[0] == "" and process.returncode == KILLED
    check_counts(here, hang=1)
    assert here.data_json("report")["deaths"][0]["cause"] == "SIGKILL"


def test_a_damaged_record_is_named_and_corrects_nothing(here):
    build(here, NEWEST)
    here.data("run ./endings kill", status=KILLED)
    record = here / "profcc-profiles/profcc.deaths"
    whole = record.read_text()
    for text, problem in [(whole.replace('"key"', "key"), "damaged"), (whole.replace("deaths 2", "deaths 3"), "later version")]:
        record.write_text(text)
        result = here.data("report", quiet=False)
        assert problem in result.stderr and CAVEAT in result.stdout
    record.write_text(whole + '{"key": "cut sho')
    here.data("run ./endings kill", status=KILLED)
    check_counts(here, kill=2)
