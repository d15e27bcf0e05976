"""Where profiles go, and when a run adds to one or replaces it."""

import os
import re
import socket

import pytest

from harness import CONTINUOUS, KILLED, named


def names(here):
    return [str(path.relative_to(here.path)) for path in here.files()]


@pytest.mark.parametrize("flags, expected", [
    (CONTINUOUS, r"default_\d+_0\.profraw"),
    ("-fprofile-instr-generate", r"default_\d+_0\.profraw"),
    ("-fprofile-instr-generate=mine.profraw", r"mine\.profraw"),
    ("-fprofile-instr-generate=%cmine-%p.profraw", r"mine-\d+\.profraw"),
    ("-fprofile-generate", r"default_\d+_0\.profraw"),
    ("-fprofile-generate=deep/er", r"deep/er/default_\d+_0\.profraw"),
    ("-fprofile-generate=slash/", r"slash/default_\d+_0\.profraw"),
])
def test_the_name_given_at_build_time(here, flags, expected):
    here.steps(flags)
    here.run("./steps count 3 kill", status=KILLED)
    assert re.fullmatch(expected, " ".join(names(here)))
    assert here.count() == 3


def test_every_specifier_expands(here):
    here.steps(CONTINUOUS, "-Wl,--build-id=0x0102abcd")
    for pattern, expected in {
        "plain.profraw": r"plain\.profraw",
        "a%cb%c.profraw": r"ab\.profraw",
        "new/folders/%p.profraw": r"new/folders/\d+\.profraw",
        "%h.profraw": re.escape(socket.gethostname()) + r"\.profraw",
        "%t/t.profraw": r"odd %p/t\.profraw",
        "%m.profraw": r"\d+_0\.profraw",
        "x%4m.profraw": r"x\d+_0\.profraw",
        "%b.profraw": r"0102abcd\.profraw",
        "u%z%%n.profraw": r"un\.profraw",
        "grüße 日本.profraw": r"grüße 日本\.profraw",
    }.items():
        here.run("./steps count 2 kill", status=KILLED, env=named(pattern, TMPDIR=here / "odd %p"))
        assert re.fullmatch(expected, " ".join(names(here))), pattern
        assert here.count() == 2
        here.files()[0].unlink()


@pytest.mark.parametrize("pattern, cause", [
    ("%m%m.profraw", "%m twice"), ("%t/x.profraw", "TMPDIR"), ("%b.profraw", "no build id"),
    ("folder/", "no file part"), ("x" * 5000, "too long"),
], ids=lambda value: value[:12])
def test_a_malformed_pattern_warns_and_falls_back(here, pattern, cause):
    here.steps(CONTINUOUS, "-Wl,--build-id=none")
    message = here.run("./steps count 2 kill", status=KILLED, quiet=False,
                       env=named(pattern, TMPDIR=None)).stderr
    assert cause in message and message.count("\n") == 1
    assert names(here) == ["default.profraw"] and here.count() == 2


@pytest.mark.parametrize("pattern, total", [("%m.profraw", 9), ("one.profraw", 4), ("%h.profraw", 4)])
def test_a_rerun_adds_only_with_percent_m(here, pattern, total):
    here.steps(CONTINUOUS)
    here.run("./steps count 5 kill", status=KILLED, env=named(pattern))
    here.run("./steps count 4 kill", status=KILLED, env=named(pattern))
    assert here.count() == total


@pytest.mark.parametrize("content", [b"", b"garbage" * 5000, bytes(9000)], ids=["empty", "text", "zeros"])
def test_garbage_at_an_exact_name_is_replaced(here, content):
    here.steps(CONTINUOUS)
    here.write("one.profraw", content)
    here.run("./steps count 4 kill", status=KILLED, env=named("one.profraw"))
    assert names(here) == ["one.profraw"] and here.count() == 4


def test_a_symbolic_link_is_written_through(here):
    here.steps(CONTINUOUS)
    (here / "real").mkdir()
    (here / "link").symlink_to("real/target.profraw")
    for calls in 3, 4:
        here.run("./steps count", calls, env=named("link"))
    assert (here / "link").is_symlink()
    assert names(here) == ["real/target.profraw"] and here.count() == 4


def test_a_device_or_pipe_discards_the_counts_quietly(here):
    here.steps(CONTINUOUS)
    os.mkfifo(here / "pipe")
    for name in "/dev/null", "pipe":
        here.run("./steps count 3 fork 1 count 1 end wait", env=named(name))
    assert (here / "pipe").is_fifo() and names(here) == []


@pytest.mark.parametrize("build_id", ["sha1", "none", "0x1234"])
def test_a_rebuilt_program_leaves_its_old_file_alone(here, build_id):
    # The second differs in a constant alone, the third in its control flow alone.
    bodies = ["return c > 1 ? 7 : 0;", "return c > 1 ? 8 : 0;", "while (c > 1) {} return 0;"]
    if build_id == "0x1234":
        del bodies[1]
    seen = {}
    for body in bodies:
        here.write("main.c", f"int main(int c, char **v) {{ {body} }}")
        here.cc(CONTINUOUS, f"main.c -Wl,--build-id={build_id}")
        here.run("./a.out")
        new, = set(here.files()) - set(seen)
        assert here.count("main", [new]) == 1
        assert all(path.read_bytes() == content for path, content in seen.items())
        seen[new] = new.read_bytes()
