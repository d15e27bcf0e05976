"""profcc-data and running programs: status, snapshot, report --since, watch and clean."""

import json
import re
import time
from pathlib import Path

import pytest

from harness import BOTH, CONTINUOUS, DATA, GCC, KILLED, NEWEST, on_terminal, release

SERVER = """#include <stdio.h>
int first(void) { return 1; }
int second(void) { return 2; }
int never(void) { return 3; }
int main(void) {
    for (int request; puts("ready"), fflush(stdout), (request = getchar()) != EOF;) {
        if (request == '1') {
            first();
        } else {
            second();
        }
    }
}
"""


def idle(server):
    """It says "ready" a few counts before it sleeps in its next read."""
    while Path(f"/proc/{server.pid}/stat").read_text().rpartition(") ")[2][0] != "S":
        time.sleep(0.001)
    return server


def ask(server, requests):
    for request in requests:
        print(request, end="", file=server.stdin, flush=True)
        assert server.stdout.readline() == "ready\n"
        idle(server)


@pytest.fixture(params=BOTH)
def server(here, request):
    here.use(request.param).write("server.c", SERVER)
    here.cc(CONTINUOUS, "server.c -o server")
    return idle(here.start_ready("./server"))


def data_files(here):
    return {path: path.read_bytes() for pattern in ("*.profraw", "*.gcda", "*.journal") for path in here.files(pattern)}


def test_status_tells_live_from_dead(here, server):
    ask(server, "11")
    row, = here.data_json("status")["profiles"]
    assert [row[key] for key in ("module", "live", "runs", "abrupt_runs", "functions_reached", "functions")] == [
        str(here / "server"), True, 1, 0, 2, 4]
    assert re.search(r" live +1 +0 +2/4  /.*/server\n", here.data("status --detail").stdout)
    assert "1 of 1 run is still going" in here.data("report").stdout
    server.kill(), server.wait()
    assert re.search(r"\ndead +1 +1 +2/4 +1  server\n", here.data("status").stdout)
    here.run("./server", input="2")
    row, = here.data_json("status")["profiles"]
    assert [row[key] for key in ("live", "runs", "abrupt_runs", "functions_reached")] == [False, 2, 1, 3]


def test_since_shows_what_one_request_ran(here, server):
    here.run("./server", input="111")
    ask(server, "1" * 7)
    before = data_files(here)
    here.data("snapshot -o before")
    assert {path: data_files(here)[path] for path in before} == before
    ask(server, "2")
    counts = here.reported("--since before")
    assert [counts[key] for key in ("first", "second", "main", ("server.c", 7), ("server.c", 8), ("server.c", 10))] == [
        0, 1, 1, 1, 0, 1]  # the one call of main was under way
    # To clang, "} else {" is code that runs with either branch. To gcc it is no code.
    assert counts.get(("server.c", 9)) == {NEWEST: 1, GCC: None}[here.compiler]
    assert (here.reported()["first"], here.reported("before")["second"]) == (10, 0)

    here.data("snapshot -o before/")
    assert here.data_json("report", "--since before")["total"]["lines"]["covered"] == 0
    server.kill(), server.wait()
    here.run("./server", input="11")
    assert [here.reported("--since before")[name] for name in ("first", "second", "main")] == [2, 0, 1]


def test_since_subtracts_only_from_the_same_files(here, server):
    release([server])
    here.data("clean")
    here.data("snapshot -o empty")
    places = {name: {"LLVM_PROFILE_FILE": f"{name}/%m.profraw", "GCOV_PREFIX": name} for name in ("one", "two")}
    for place in places.values():
        here.run("./server", input="11", env=place)
    here.data("snapshot -o before")
    here.run("./server", input="111", env=places["two"])
    assert [here.reported(f"{paths} --since before")["first"] for paths in ("one", "two", ".")] == [0, 3, 3]
    assert here.reported("--since empty")["first"] == 7
    here.data("clean two")
    here.run("./server", input="1111", env=places["two"])
    assert here.reported("--since before")["first"] == 4


def test_a_snapshot_that_no_longer_fits_is_an_error(here, server):
    ask(server, "11")
    release([server])
    here.data("snapshot -o before")
    if here.compiler == GCC:
        (here / "server.gcda").unlink()
        here.run("./server", input="2")
        assert "removed or reset since" in here.data_refused("report --since before")
        here.cc(CONTINUOUS, "server.c -o server")
        here.run("./server", input="111")
        assert "rebuilt since the snapshot" in here.data_refused("report --since before")
    assert "is not a snapshot" in here.data_refused("report --since .")
    here.write("before/.profcc-data", "snapshot 2\n")
    assert "a later version" in here.data_refused("report --since before")


def test_watch_shows_coverage_climbing(here, server):
    watcher = here.start(DATA, "watch --json --interval 0.02 --updates 50")
    seen = []
    for request in "12 ":
        while len(seen) < "12 ".index(request) + 1:
            covered = json.loads(watcher.stdout.readline())["total"]["functions"]["covered"]
            seen += [covered] * (covered not in seen)
        ask(server, request.strip())
    assert seen == [1, 2, 3]
    assert re.fullmatch(r"\d\d:\d\d:\d\d  \+0 lines  lines [\d.]+% \d+/\d+, functions 75.0% 3/4, branches .*\n",
                        here.data("watch --updates 1").stdout)
    assert re.search(r"\033\[2J.*server\.c ", on_terminal(here, DATA, "watch --updates 1"), re.S)


def test_watch_waits_for_the_first_profile(here):
    assert "waiting: found no profiles" in here.data("watch --updates 1").stdout


def test_clean_spares_what_is_live_and_what_is_not_ours(here, server):
    here.run("./server", input="1", env={"LLVM_PROFILE_FILE": "old/1.profraw", "GCOV_PREFIX": "old"})
    here.run("./server", input="1")
    dead = here.start_ready("./server", env={"LLVM_PROFILE_FILE": "old/2.profraw", "GCOV_PREFIX": "old"})
    dead.kill(), dead.wait()
    here.data("snapshot -o kept")
    for name in "notes.profraw", "notes.gcda", "profcc-notes.journal", "notes.txt":
        here.write(name, "precious")
    everything = set(here.files("*"))
    planned = here.data_json("clean", "--dry-run", quiet=False)
    assert set(here.files("*")) == everything
    answer = here.data_json("clean", quiet=False)
    assert answer == planned and {here / name for name in answer["removed"]} == everything - set(here.files("*"))
    assert (len(answer["removed"]), len(answer["live"])) == {NEWEST: (3, 1), GCC: (2, 2)}[here.compiler]
    assert "not a profile" in here.data("clean notes.txt", quiet=False).stderr
    assert [path.read_text() for path in here.files("*notes*")] == ["precious"] * 4

    ask(server, "22")
    server.kill()
    assert server.wait() == KILLED and here.reported(quiet=False)["second"] == 2
