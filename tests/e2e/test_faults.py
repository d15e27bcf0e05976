"""Kills during start-up, full disks, unwritable folders and damaged files."""

import itertools
import os
import resource
import shutil
import subprocess

import pytest

from harness import CLANGS, CONTINUOUS, KILLED


@pytest.mark.parametrize("situation", ["create", "reuse", "append", "replace"])
@pytest.mark.parametrize("clang", [CLANGS[0], CLANGS[-1]])
def test_a_kill_at_any_system_call_leaves_every_file_readable(here, kill_at, clang, situation):
    here.use(clang).steps("-fprofile-generate -static")
    name = {"LLVM_PROFILE_FILE": "out/one.profraw" if situation == "replace" else "out/%1m.profraw"}
    earlier = 5 if situation in ("reuse", "append") else 0
    for call in itertools.count(1):
        shutil.rmtree(here / "out", ignore_errors=True)
        holder = here.start_ready("./steps count 5 ready hold", env=name) if situation != "create" else None
        if holder and situation != "append":
            holder.communicate()
        finished = here.run(kill_at, call, "./steps", env=name, status=None).returncode == 3
        left = [path for path in here.files("*") if path.parent.name == "out"]
        if left:
            assert here.counters(left)["counted"][0] in ({0, 5} if situation == "replace" else {earlier})
        here.run("./steps count 2 kill", status=KILLED, env=name)
        counters = here.counters()
        assert counters["counted"] == [earlier + 2] and "profcc.pending" not in counters
        if situation == "append":
            holder.communicate()
        if finished:
            break
    assert call > 15


@pytest.mark.parametrize("free_pages", [0, 2])
@pytest.mark.parametrize("pattern", ["%m.profraw", "one.profraw"])
def test_a_full_disk_gives_one_message_and_leaves_nothing(here, root, pattern, free_pages):
    here.steps(CONTINUOUS)
    here.write("inside.sh", f"""set -e
        mkdir disk; mount -t tmpfs -o size=64k none disk; cd disk
        head -c {65536 - 4096 * free_pages} /dev/zero > filler
        ../steps count 3 ready fork 1 count 1 end wait; ls -A""")
    result = here.run("unshare -m sh inside.sh", quiet=False, env={"LLVM_PROFILE_FILE": pattern})
    assert result.stdout == "ready\nfiller\n" and result.stderr.count("\n") == 1
    assert f"{here.path}/disk/" in result.stderr and "No space left on device" in result.stderr


def test_a_disk_that_fills_later_costs_no_counts(here, root):
    here.library("first", CONTINUOUS)
    here.steps(CONTINUOUS, "-DWITH_PLUGINS")
    here.write("inside.sh", """mkdir disk; mount -t tmpfs -o size=256k none disk; cd disk
        mkfifo ../go
        ../steps ready hold load ../libfirst.so plugin 1 count 3 < ../go | {
            read -r ready; cat /dev/zero > filler 2> /dev/null; echo >&3; cat; } 3> ../go
        cp one.profraw ..""")
    result = here.run("unshare -m sh inside.sh", quiet=False, env={"LLVM_PROFILE_FILE": "one.profraw"})
    assert result.stderr.count("\n") == 1 and "No space left on device" in result.stderr
    assert here.count() == 3


def test_a_file_size_limit_raises_no_signal(here):
    here.steps(CONTINUOUS)
    result = here.run("./steps count 1", quiet=False,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    assert "File too large" in result.stderr and here.files() == []


def test_an_unwritable_folder_gives_one_message(here, open_to_all):
    here.steps(CONTINUOUS)
    result = here.run("./steps count 1 fork 1 end wait ready", quiet=False, user=65534)
    assert result.stdout == "ready\n" and result.stderr.count("\n") == 1
    assert f"{here.path}/default_" in result.stderr and "Permission denied" in result.stderr


def test_messages_go_where_profcc_log_says(here):
    here.steps(CONTINUOUS)
    broken = {"LLVM_PROFILE_FILE": "steps/x.profraw"}
    here.run("./steps", env={**broken, "PROFCC_LOG": ""})
    for _ in range(2):
        here.run("./steps", env={**broken, "PROFCC_LOG": "log"})
    assert (here / "log").read_text() == 2 * (
        f"profcc: {here.path}/steps/x.profraw: cannot write the profile: Not a directory; "
        "this run is not recorded\n")


def test_a_message_to_a_closed_pipe_raises_no_signal(here):
    here.steps(CONTINUOUS)
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.run("./steps", cwd=here.path, stderr=writer, env={"LLVM_PROFILE_FILE": "steps/x"})
    os.close(writer)
    assert status.returncode == 0


DAMAGES = {
    "garbage": lambda content: b"garbage" * 3000,
    "short": lambda content: content[:40],
    "half": lambda content: content[:len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
    "header": lambda content: content[:40] + b"\x7f" + content[41:],
    "record": lambda content: content[:200] + bytes(200) + content[400:],
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_set_aside_with_one_message(here, damage):
    here.steps(CONTINUOUS)
    here.run("./steps count 5")
    path, = here.files()
    content = DAMAGES[damage](path.read_bytes())
    path.write_bytes(content)
    message = here.run("./steps count 2 kill", status=KILLED, quiet=False).stderr
    assert message.startswith(f"profcc: {path}: the profile is damaged") and message.count("\n") == 1
    here.run("./steps count 1")
    assert here.count() == 3 and here.files("*.damaged")[0].read_bytes() == content
