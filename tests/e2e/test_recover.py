"""Folding journals: exactly once, whatever interrupts it, and never into the wrong file."""

import itertools
import json
import os
import shutil
import struct

import pytest

from harness import BUILD, CONTINUOUS, DATA, GCC, GCCS, KILLED, PROGRAMS, end_input, need, release


@pytest.fixture(autouse=True)
def two_units(here):
    here.use(GCC).steps(CONTINUOUS, "-static -DWITH_API", PROGRAMS / "library.c")


def both_counts(here):
    here.data("recover")
    return here.gcov_count(), here.gcov_count("library_counted")


def leftovers(here):
    return here.journals() + here.files("*.tmp")


def test_the_next_run_folds_dead_journals(here):
    for _ in range(50):
        here.run("./steps count 2 kill", status=KILLED)
    assert len(here.journals()) == 1
    here.run("./steps")
    assert here.journals() == [] and here.gcov_count() == 100


def test_a_live_journal_stays(here):
    process = here.start_ready("./steps count 3 ready hold count 4")
    journal, = here.journals()
    here.run("./steps count 10")
    answer = here.data_json("recover")
    assert (answer["live"], answer["recovered"], here.gcov_count()) == ([journal.name], [], 10)
    assert release([process]) == [0] and here.gcov_count() == 17 and leftovers(here) == []


@pytest.mark.parametrize("folder", ["recover", "next-run"])
def test_a_fold_that_is_killed_at_any_system_call_counts_once(here, kill_at, folder):
    command = [str(DATA), "recover"] if folder == "recover" else ["./steps"]
    for call in itertools.count(1):
        here.run("./steps count 1 library 2 kill", status=KILLED)
        finished = here.run(kill_at, call, command, status=None).returncode == 3
        here.run(kill_at, call + 3, command, status=None)
        if call % 4 == 0:
            assert here.reported()["counted"] == call
        assert both_counts(here) == (call, 2 * call) and leftovers(here) == []
        if finished:
            break
    assert call > 40


@pytest.mark.parametrize("steps", ["", "dump dump"])
def test_a_program_that_is_killed_at_any_system_call_counts_once(here, kill_at, steps):
    here.run("./steps")
    total = 0
    for call in itertools.count(1):
        result = here.run(kill_at, call, "./steps ready count 1 library 2", steps, status=None)
        total += result.stdout == "ready\n"  # the counts come before the next call
        here.data("snapshot -o seen")
        assert here.gcov_count(files=here.files("seen/**/*.gcda")) == total
        shutil.rmtree(here / "seen")
        assert both_counts(here) == (total, 2 * total) and leftovers(here) == []
        if result.returncode == 3:
            break
    assert total > 20


def test_runs_and_recoveries_that_race_count_once(here):
    runs = "".join(f"count 1 library 2 {('kill', 'exit', 'dump kill', '_exit')[i % 4]}\n" for i in range(600))
    here.write("runs", runs)
    racers = [here.start(["sh", "-c", 'until [ -e done ]; do "$0" recover > /dev/null || exit; done', DATA])
              for _ in range(3)]
    here.run(["xargs", "-a", "runs", "-P", "8", "-L", "1", "sh", "-c", '(./steps "$@"; :) 2> /dev/null', "sh"],
             env={"PROFCC_LOG": "log"})
    here.write("done", "")
    assert release(racers) == [0] * 3
    assert both_counts(here) == (600, 1200) and leftovers(here) == [] and not (here / "log").exists()


def test_a_reader_never_sees_a_count_twice_or_not_at_all(here):
    here.run("./steps count 1000")
    dumping = here.start_ready("./steps count 5 ready", "dump fork 1 end wait " * 2500)
    looks = 0
    while dumping.poll() is None:
        assert here.reported()["counted"] == 1005
        looks += 1
    assert looks > 1 and dumping.returncode == 0


DAMAGES = {
    "garbage": (lambda content: b"garbage" * 999, "not a journal of profcc's"),
    "empty": (lambda content: b"", "not a journal of profcc's"),
    "half": (lambda content: content[:len(content) // 2], "is damaged"),
    "path": (lambda content: content.replace(b".gcda", b".gcno"), "is damaged"),
    "later": (lambda content: content[:8] + struct.pack("<I", 4) + content[12:], "a later version of profcc"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_bad_journal_is_named_and_kept(here, damage):
    change, cause = DAMAGES[damage]
    here.run("./steps count 5 kill", status=KILLED)
    journal, = here.journals()
    content = change(journal.read_bytes())
    journal.write_bytes(content)
    assert cause in here.run("./steps count 2", quiet=False).stderr
    message = here.data_refused("recover")
    assert journal.name in message and cause in message
    assert here.journals() == [journal] and journal.read_bytes() == content and here.gcov_count() == 2


@pytest.mark.parametrize("seed", ["", "-frandom-seed=1"])
@pytest.mark.parametrize("notes", ["kept", "removed"])
@pytest.mark.parametrize("gcc", GCCS)
def test_a_stale_journal_is_named_and_kept(here, gcc, notes, seed):
    here.use(gcc).steps(CONTINUOUS, seed)
    here.run("./steps count 5 kill", status=KILLED)
    stale = here.journals()
    here.steps(CONTINUOUS, seed, "-O1")
    here.run("./steps count 2")
    before = [path.read_bytes() for path in here.files("*.gcda")]
    for path in here.files("*.gcno") if notes == "removed" else []:
        path.unlink()
    assert "the journal is stale" in here.data_refused("recover")
    assert here.journals() == stale and [path.read_bytes() for path in here.files("*.gcda")] == before


def reseal(journal):
    """Gives a journal the checksum of its present description."""
    def mix(value, number):
        value = ((value ^ number) * 0x9E3779B97F4A7C15 + 1) % 2**64
        return value ^ value >> 29

    units, functions, series, text = struct.unpack_from("<4I", journal, 60)
    described = journal[40:88 + 36 * units + 16 * functions + 12 * series + text]
    words = len(described) // 8
    value = mix(0, len(described))
    for number in [*struct.unpack_from(f"<{words}Q", described), *described[8 * words:]]:
        value = mix(value, number)
    return journal[:32] + struct.pack("<Q", value) + journal[40:]


@pytest.mark.parametrize("trap", ["name", "content", "link", "pipe"])
def test_no_journal_overwrites_another_kind_of_file(here, trap):
    here.run("./steps count 5 library 1 kill", status=KILLED)
    journal, = here.journals()
    precious = here.write("steps-steps.gcda" if trap == "content" else "steps-steps.text", "precious")
    if trap == "name":
        journal.write_bytes(reseal(journal.read_bytes().replace(b"steps-steps.gcda", b"steps-steps.text")))
    elif trap == "link":
        (here / "steps-steps.gcda").symlink_to(precious)
    elif trap == "pipe":
        os.mkfifo(here / "steps-steps.gcda")
    assert ".gcda file" in here.data_refused("recover")
    assert precious.read_text() == "precious" and here.journals() == [journal]
    if trap != "name":
        (here / "steps-steps.gcda").unlink()
        assert both_counts(here) == (5, 1)


def test_a_damaged_gcda_is_set_aside(here):
    here.run("./steps count 5")
    path = here / "steps-steps.gcda"
    torn = path.read_bytes()[:70]
    path.write_bytes(torn)
    assert "set aside" in here.run("./steps count 2", quiet=False).stderr
    assert here.gcov_count() == 2 and (here / "steps-steps.gcda.damaged").read_bytes() == torn


def test_a_journal_that_was_copied_folds_where_it_is(here):
    here.run("./steps count 5")
    here.run("./steps count 2 kill", status=KILLED)
    (here / "copy").mkdir()
    for path in here.files("*.gc??") + here.journals():
        shutil.copy(path, here / "copy")
    here.data("recover copy")
    assert here.gcov_count(files=["copy/steps-steps.gcda"]) == 7 and here.gcov_count(files=["steps-steps.gcda"]) == 5


def test_a_journal_stays_near_its_program_and_a_copy_stays_out_of_the_original(here):
    for folder in "x", "project/build":
        (here / folder).mkdir(parents=True)
    here.cc(CONTINUOUS, "-c", PROGRAMS / "library.c", "-o x/library.o")
    here.steps(CONTINUOUS, "x/library.o", output="project/build/steps")
    here.run("project/build/steps count 2 library 1 kill", status=KILLED)
    assert [path.parent for path in here.journals()] == [here / "project/build"]
    shutil.copytree(here / "project/build", here / "saved")
    assert "moved without this unit's folder" in here.data_refused("recover saved")
    assert here.reported("project")["library_counted"] == 1


def test_a_journal_that_goes_during_the_search_hides_no_unit(here):
    sources = [here.write(f"unit{i}.c", f"int unit{i}(void) {{ return 0; }}") for i in range(40)]
    here.steps(CONTINUOUS, sources)
    for _ in range(10):
        here.data("clean")
        here.run("./steps kill", status=KILLED)
        readers = [here.start(DATA, "report --json --only-run") for _ in range(3)]
        assert [len(json.loads(reader.stdout.read())["files"]) for reader in readers] == [41] * 3


def test_a_journal_that_goes_between_its_listing_and_its_status_hides_no_unit(here):
    here.steps(CONTINUOUS)
    here.run("./steps count 3 kill", status=KILLED)
    (journal,) = here.journals()
    reader = here.start(need("strace"), "-o log -P", [journal.name], "-e inject=%%stat:delay_enter=1500000:when=1",
                        DATA, "report --json --only-run")
    while not (here / "log").exists() or journal.name not in (here / "log").read_text():
        assert reader.poll() is None
    here.data("recover")
    assert len(json.loads(reader.stdout.read())["files"]) == 1


def test_many_live_children_do_not_hide_the_dead(here):
    process = here.start_ready("./steps fork 60 count 1 hold end fork 1",
                               "fork 1 count 1 _exit end wait " * 400, "ready end hold")
    assert len(here.journals()) < 130
    end_input(process)
    assert process.stdout.read() == "" and here.count() == 460


def test_the_file_calls_for_other_systems_do_the_same(here):
    portable = BUILD / "tests/profcc-data-portable"
    here.run("./steps count 5")
    here.run("./steps count 2 library 1 kill", status=KILLED)
    assert here.run(portable, "recover").stdout == "Recovered 1 journal; 0 live, 0 skipped.\n"
    assert (here.gcov_count(), here.gcov_count("library_counted"), leftovers(here)) == (7, 1, [])
