"""profcc-data straight after a kill, while the kernel has yet to free the process's locks."""

import time
from pathlib import Path

import pytest

from harness import BOTH, CONTINUOUS, GCC, PROGRAMS, end_input


def await_first_thread(process):
    """Until it has let go of the memory, which is the slow part of dying if it is the last."""
    while not Path(f"/proc/{process.pid}/statm").read_text().startswith("0 "):
        time.sleep(0.001)


def leave(process):
    end_input(process)
    await_first_thread(process)


ENDS = {"kill": lambda process: process.kill(), "term": lambda process: process.terminate(), "_exit": leave}


def build(here, compiler):
    here.use(compiler).cc(CONTINUOUS, "-D_GNU_SOURCE -pthread", PROGRAMS / "heavy.c", "-o heavy")


@pytest.mark.parametrize("end", ENDS)
def test_recover_folds_the_journal_of_a_dying_process(here, end):
    build(here, GCC)
    ENDS[end](here.start_ready("./heavy"))
    answer = here.data_json("recover")
    assert (len(answer["recovered"]), answer["live"]) == (1, [])
    assert here.gcov_count() == 3 and here.journals() == []


@pytest.mark.parametrize("compiler", BOTH)
def test_no_verb_takes_a_dying_process_for_live(here, compiler):
    build(here, compiler)
    here.start_ready("./heavy").kill()
    assert [(row["live"], row["abrupt_runs"]) for row in here.data_json("status")["profiles"]] == [(False, 1)]
    here.start_ready("./heavy").kill()
    report = here.data_json("report")
    assert (report["live_runs"], report["abrupt_runs"]) == (0, 2) and here.count() == 6
    here.start_ready("./heavy").kill()
    assert here.data_json("clean")["live"] == []
    assert here.files() + here.journals() + here.files("*.gcda") == []


@pytest.mark.parametrize("compiler", BOTH)
def test_a_process_lives_and_dies_by_its_last_thread(here, compiler):
    build(here, compiler)
    process = here.start_ready("./heavy alone")
    await_first_thread(process)
    assert [row["live"] for row in here.data_json("status")["profiles"]] == [True]
    process.kill()
    assert [row["live"] for row in here.data_json("status")["profiles"]] == [False]
