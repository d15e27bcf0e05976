"""`profcc-data run` leaves its command as it would be without it."""

import os
import pty
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BOTH, BUILD, CONTINUOUS, DATA, KILLED, NEWEST, named, need

WAYS = ["", "--timeout 100", "--no-trace"]
PORTABLE = BUILD / "tests" / "profcc-data-portable"


def status_field(process, name):
    return next(row.split()[1] for row in Path(f"/proc/{process}/status").read_text().splitlines() if row.startswith(name))


def await_state(process, states):
    deadline = time.monotonic() + 20
    while status_field(process, "State:") not in states:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("options", WAYS)
def test_streams_and_status_are_the_commands(here, options):
    result = here.data("run", options, "-- sh -c", ["cat; echo to errors >&2; exit 7"], input="text", status=7, quiet=False)
    assert (result.stdout, result.stderr) == ("text", "to errors\n")
    for command, status in {"kill -TERM $$": -15, "kill -SEGV $$": -11, "kill -KILL $$": -9, "exit 130": 130}.items():
        here.data("run", options, "sh -c", [command], status=status)
    assert "cannot run no-such" in here.data("run", options, "no-such", status=127, quiet=False).stderr
    assert "Permission denied" in here.data("run", options, here.write("plain", ""), status=126, quiet=False).stderr
    look = "exec <&-; trap '' HUP; exec $@ sh -c 'grep -E \"^Sig(Blk|Ign)\" /proc/self/status; ls /proc/$$/fd'"
    assert here.run("sh -c", [look], "sh", DATA, "run", options).stdout == here.run("sh -c", [look]).stdout


def test_what_cannot_be_run_is_refused(here):
    assert "say what to run" in here.data_refused("run")
    assert "--timeout needs a number" in here.data_refused("run --timeout 0 true")
    assert "give -o another folder" in here.data_refused("run -o 100% true")
    assert "cannot make" in here.data_refused("run -o", here.write("file", ""), "true")


# A signal can arrive at any instruction of `main` or of another handler, so neither may use stdio.
SIGNAL_COUNTER = """#include <signal.h>
    #include <unistd.h>
    static void tell(int number) { write(1, (char[]){'0' + number / 10, '0' + number % 10, '\\n'}, 3); }
    int main(void) {
        for (int number = 1; number <= SIGRTMAX; number++)
            signal(number, tell);
        write(1, "ready\\n", 6);
        return read(0, &(char){0}, 1);
    }"""
CAUGHT_SIGNALS = sorted(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP})


@pytest.mark.parametrize("options", WAYS)
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_reaches_the_command_once(here, options, send):
    here.cc(CONTINUOUS, here.write("a.c", SIGNAL_COUNTER))
    process = here.start(DATA, "run", options, "./a.out", start_new_session=True)
    assert process.stdout.readline() == "ready\n"
    for number in CAUGHT_SIGNALS:
        send(process.pid, number)
        assert int(process.stdout.readline()) == number
    assert process.communicate()[0] == "" and process.returncode == 0


def test_a_signal_to_the_group_arrives_once_however_early(here, fault):
    here.run(need("cc"), here.write("a.c", SIGNAL_COUNTER))
    process = here.start(DATA, "run --timeout 100 ./a.out", start_new_session=True, env=fault("slow-parent"))
    assert process.stdout.readline() == "ready\n"
    for send, number in (os.killpg, signal.SIGHUP), (os.kill, signal.SIGTERM):
        send(process.pid, number)
        assert int(process.stdout.readline()) == number
    assert process.communicate()[0] == ""


@pytest.mark.parametrize("options", WAYS)
def test_a_stop_is_seen_and_can_be_ended(here, options):
    process = here.start(DATA, "run", options, "sh -c", ["kill -STOP $$; exit 6"])
    assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == signal.SIGSTOP
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 6


def test_a_stopped_command_still_times_out(here):
    assert "has not ended" in here.data("run --timeout 1 sh -c", ["kill -STOP $$"], status=124, quiet=False).stderr


@pytest.mark.parametrize("options", WAYS)
def test_a_stream_that_the_command_closes_is_closed(here, options):
    process = here.start(DATA, "run", options, "sh -c", ["exec >&- 2>&-; read word"], stderr=subprocess.PIPE)
    assert process.stdout.read() == process.stderr.read() == "" and process.poll() is None


def test_an_ignored_signal_interrupts_no_wait(here):
    here.cc(CONTINUOUS, here.write("a.c", """#include <sys/epoll.h>
        #include <unistd.h>
        int main(void) {
            if (fork() == 0)
                return usleep(50000); /* and the parent gets SIGCHLD */
            return epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, 300);
        }"""))
    here.data("run ./a.out")


@pytest.mark.parametrize("options", WAYS)
def test_job_control_on_a_terminal(here, options):
    shell, terminal = pty.fork()
    if shell == 0:
        os.chdir(here.path)
        for number in signal.SIGINT, signal.SIGTSTP:
            signal.signal(number, signal.SIG_DFL)
        os.execvpe("bash", ["bash", "--norc", "-i"], here.variables({"PS1": "prompt", "HISTFILE": ""}))

    def exchange(keys, expected):
        os.write(terminal, keys.encode())
        seen = ""
        while expected not in seen:
            assert select.select([terminal], [], [], 30)[0], seen
            seen += os.read(terminal, 4096).decode()

    here.script("echoes", 'test -t 0 && echo "pid $$" >pid && echo sta""rted; while read word; do echo "got-$word"; done')
    exchange(f"{DATA} run {options} ./echoes\n", "started")
    exchange("\x1a", "Stopped")
    await_state(int((here / "pid").read_text().split()[1]), "tT")
    exchange("fg\n", "./echoes")
    exchange("word\n", "got-word")
    exchange("\x03", "prompt")
    exchange('echo "status $?"\n', "status 130")
    os.close(terminal)
    os.waitpid(shell, 0)


@pytest.mark.parametrize("options", WAYS[:2])
def test_a_daemon_is_let_go(here, options):
    here.cc(CONTINUOUS, here.write("a.c", """#include <stdio.h>
        #include <unistd.h>
        int main(void) {
            int child = fork();
            return child ? printf("%d", child) < 0 : setsid() < 0 || close(1) || close(2) || sleep(100);
        }"""))
    daemon = int(here.data("run", options, "./a.out").stdout)
    try:
        deadline = time.monotonic() + 20
        while status_field(daemon, "TracerPid:") != "0":
            assert time.monotonic() < deadline
        await_state(daemon, "S")
    finally:
        os.kill(daemon, signal.SIGKILL)


@pytest.mark.parametrize("compiler", BOTH)
def test_data_outlasts_the_folder_that_a_test_ran_in(here, compiler):
    here.use(compiler).steps(CONTINUOUS)
    test = here.script("test", 'mkdir scratch; cd scratch; ../steps count 3 kill; cd ..; rm -r scratch; exit 4')
    for _ in range(2):
        report = here.data("run --clean --report -o out", test, status=4, quiet=False).stdout
        assert "steps.c" in report and "1 run ended by SIGKILL" in report
    assert here.reported()["counted"] == 3


def test_the_users_own_name_is_respected(here):
    here.steps(CONTINUOUS)
    here.data("run ./steps count 2 kill", env=named("mine.profraw"), status=KILLED)
    assert here.files() == [here / "mine.profraw"] and here.data_json("report")["uncorrected_runs"] == 0


@pytest.mark.parametrize("compiler", BOTH)
def test_named_runs_are_apart_and_add_up(here, compiler):
    here.use(compiler).steps(CONTINUOUS)
    here.data("run --name", ["a/../%p b"], "./steps count 2 kill", status=KILLED)
    here.data("run", DATA, "run --name inner ./steps count 5")
    assert sorted(here.reported(folder)["counted"] for folder in (here / "profcc-profiles/runs").iterdir()) == [2, 5]
    assert here.reported()["counted"] == 7 and here.data_json("report")["uncorrected_runs"] == 0


def test_a_build_without_libdw_says_so_and_does_the_rest(here):
    here.steps(CONTINUOUS)
    result = here.run(PORTABLE, "run --timeout 3 sh -c", ["./steps count 2; sleep 100"], status=124, quiet=False)
    assert "libdw" in result.stderr and here.reported("profcc-profiles")["counted"] == 2


def test_as_the_first_process_of_a_container(here, root):
    here.use(NEWEST).steps(CONTINUOUS)
    here.run("unshare --pid --fork --mount-proc", DATA, "run ./steps count 2 kill", status=128 + 9)
    assert here.data_json("report")["uncorrected_runs"] == 0
