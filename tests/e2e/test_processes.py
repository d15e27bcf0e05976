"""One writer per segment: many processes are exact without atomics."""

import subprocess

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, named, need, release

MANY = 5_000_000
PATTERNS = ["%m.profraw", "%2m.profraw", "%p.profraw", "one.profraw"]
MECHANISMS = [CONTINUOUS, CONTINUOUS + "=relocate", CONTINUOUS + "=remap"]


@pytest.mark.parametrize("pattern, files", zip(PATTERNS, [4, 2, 4, 1]))
def test_concurrent_processes_are_exact(here, pattern, files):
    here.steps(CONTINUOUS)
    processes = [here.start("./steps ready hold count", MANY, "kill", env=named(pattern))
                 for _ in range(4)]
    assert all(process.stdout.readline() == "ready\n" for process in processes)
    assert release(processes) == [KILLED] * 4
    assert here.count() == 4 * MANY and len(here.files()) == files


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("flags", MECHANISMS)
def test_forked_children_are_exact(here, flags, pattern):
    here.steps(flags)
    here.run(f"./steps count 7 fork 3 count {MANY} fork 1 count 1 _exit end wait kill end",
             f"count {MANY} wait kill", status=KILLED, env=named(pattern))
    counters = here.counters()
    assert counters["counted"] == [7 + 4 * MANY + 3] and counters["main"][0] == 1
    assert "%p" not in pattern or len(here.files()) == 7


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("steps", [
    "count 5 execv count 4 kill",
    "count 2 fork 1 count 3 execv count 4 kill end wait",
    "count 5 spawn count 4 kill wait",
    "count 5 vfork count 4 kill wait",
    "count 2 daemon count 1 daemon close-all chdir / count 2 execv count 4 kill",
], ids=["exec", "fork-exec", "spawn", "vfork", "daemon"])
def test_exec_and_daemons_lose_nothing(here, steps, pattern):
    here.steps(CONTINUOUS)
    here.run(here / "steps", steps, status=KILLED if steps.startswith("count 5 execv") else 0,
             env=named(here / pattern))
    assert here.count() == 9


@pytest.mark.parametrize("clang", CLANGS)
def test_threads_are_exact_with_atomic_updates(here, clang):
    here.use(clang).steps(CONTINUOUS, "-fprofile-update=atomic -pthread")
    here.run("./steps threads 500000 kill", status=KILLED)
    assert here.count() == 2_000_000


def test_ten_thousand_runs_leave_a_handful_of_files(here):
    here.steps(CONTINUOUS)
    here.run(need("xargs"), "-P 4 -n 1 ./steps count", input="1\n" * 10_000)
    assert here.count() == 10_000 and len(here.files()) <= 5


def test_past_the_cap_processes_share_and_say_so(here):
    here.steps(CONTINUOUS, "-fprofile-update=atomic")
    process = here.start("./steps fork 259 count 1 ready hold end wait", env={"PROFCC_LOG": "log"})
    assert all(process.stdout.readline() == "ready\n" for _ in range(259))
    assert release([process]) == [0]
    assert here.count() == 259 and len(here.files()) == 256
    assert (here / "log").read_text().count("more than 256 processes") == 1


def test_starting_processes_never_fault_a_running_one(here):
    here.steps(CONTINUOUS)
    first = here.start_ready("./steps count 1 ready count", 20 * MANY, "hold", env=named("one.profraw"))
    here.run(need("xargs"), "-P 3 -n 1 ./steps count", input="1\n" * 200, env=named("one.profraw"))
    assert release([first]) == [0]
    assert here.count() == 20 * MANY + 201


@pytest.mark.parametrize("pattern", ["%m.profraw", "%p.profraw"])
def test_containers_with_equal_process_ids_share_a_volume(here, root, pattern):
    here.steps(CONTINUOUS)
    container = "unshare --pid --fork --kill-child --mount-proc ./steps"
    for _ in range(2):
        pair = [here.start_ready(container, "ready hold count", MANY, "_exit", env=named(pattern))
                for _ in range(2)]
        assert release(pair) == [0, 0]
    assert here.count() == 4 * MANY


@pytest.mark.parametrize("pattern", ["%m.profraw", "one.profraw"])
def test_processes_are_exact_on_a_containers_overlay_file_system(here, root, pattern):
    here.steps(CONTINUOUS)
    here.write("inside.sh", f"""set -e
        mkdir layers top; mount -t tmpfs none layers; cd layers; mkdir lower upper work
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none ../top; cd ../top
        ../steps spawn count {MANY} _exit fork 2 count {MANY} _exit end count {MANY} wait
        cp *.profraw ..; ls -A""")
    listing = here.run("unshare -m sh inside.sh", env=named(pattern)).stdout
    assert here.count() == 4 * MANY and ".tmp" not in listing


@pytest.mark.parametrize("change", ["chdir /", "close-all", "use-up-descriptors"])
def test_a_child_is_exact_whatever_its_parent_did(here, change):
    here.steps(CONTINUOUS)
    here.run(f"./steps count 1 {change} fork 2 count {MANY} kill end count {MANY} wait")
    assert here.count() == 3 * MANY + 1


@pytest.mark.parametrize("flags", MECHANISMS)
@pytest.mark.parametrize("change", ["setuid 65534", "chroot jail"])
def test_children_are_exact_after_privileges_are_dropped(here, root, change, flags):
    here.steps(flags, "-DWITH_PRIVILEGES")
    (here / "jail").mkdir()
    workers = f"fork 3 count {MANY} kill end count {MANY} wait "
    for runs in 1, 2:
        here.run("./steps count 1", change, workers, "fork 9 count 1 kill end wait " * 3)
        assert here.count() == runs * (4 * MANY + 28)
    assert len(here.files()) == 1 and not list((here / "jail").iterdir())


def test_a_child_with_no_segment_left_shares_and_says_so(here, root):
    here.steps(CONTINUOUS, "-DWITH_PRIVILEGES -fprofile-update=atomic")
    process = here.start("./steps setuid 65534 fork 17 count 1 ready hold end wait",
                         stderr=subprocess.STDOUT)
    lines = [process.stdout.readline() for _ in range(18)]
    assert lines.count("ready\n") == 17 and "shares its parent's counters" in "".join(lines)
    assert release([process]) == [0]
    assert here.count() == 17


def test_a_umask_cannot_make_profiles_unreadable(here, open_to_all):
    here.steps(CONTINUOUS)
    here.path.chmod(0o777)
    here.run(f"./steps umask 777 fork 2 count {MANY} kill end count {MANY} wait", user=65534,
             env=named("%p/x.profraw"))
    assert here.count() == 3 * MANY and len(here.files()) == 3
    assert all(path.stat().st_mode & 0o600 == 0o600 for path in here.files())


def test_users_who_share_a_folder_each_get_a_file(here, open_to_all):
    here.steps(CONTINUOUS)
    here.path.chmod(0o1777)
    here.run("./steps count 3")
    here.run("./steps count 4", user=65534)
    assert here.count() == 7 and len(here.files()) == 2


def test_the_program_sees_no_change_in_itself(here):
    here.steps(output="plain")
    here.steps(CONTINUOUS)
    steps = "state use-up-descriptors fork 1 close-all state end wait"
    assert here.run("./steps", steps).stdout == here.run("./plain", steps).stdout
    broken = {**named("/proc/nowhere/x"), "PROFCC_LOG": ""}
    assert here.run("./steps state", env=broken).stdout == here.run("./plain state", env=broken).stdout


def test_a_program_that_mocks_the_c_library_is_not_called(here):
    mocks = "".join(f"int {name}(void) {{ __builtin_trap(); }}\n" for name in
                    "open close read write fcntl stat mkdir getenv memcpy memset strlen getpid".split())
    here.write("main.c", mocks + "int main(void) { return 0; }")
    here.cc(CONTINUOUS, "-w -fno-builtin main.c")
    here.run("./a.out", env=named("new/one.profraw"))
    assert here.count("main") == 1
