"""The README's first command, and installations that outlive their source."""

import re
import shutil

import pytest

from harness import BOTH, CONTINUOUS, KILLED, PROGRAMS, ROOT, need


def copy_source(here):
    return shutil.copytree(ROOT, here / "source",
                           ignore=lambda folder, _: [".git", "build"] if folder == str(ROOT) else [])


def test_the_demo_shows_a_killed_servers_counts(here):
    need("clang"), need("llvm-cov"), need("meson")
    output = here.run(copy_source(here) / "scripts/demo").stdout
    assert "kill -KILL" in output and "ended by SIGKILL in main" in output.split("$ profcc-data report\n")[1]
    assert re.search(r"\|\s+3\|    total \+= strtol", output) and re.search(r"\|\s+0\|    total = 0", output)


@pytest.mark.parametrize("origin", ["dist", "clone"])
def test_an_archive_and_a_clone_install_and_work_without_their_source(here, origin):
    repository = copy_source(here)
    for command in "init -q", "add -A", "-c user.name=test -c user.email=test@localhost commit -qm all":
        here.run(need("git"), command, cwd=repository)
    if origin == "dist":
        here.run(need("meson"), "setup packing source")
        here.run("meson dist -C packing --no-tests --formats gztar", quiet=False)
        (here / "unpacked").mkdir()
        here.run("tar -C unpacked --strip-components=1 -xf", here.files("profcc-*.tar.gz"))
    else:
        here.run("git clone -q", f"file://{repository}", "unpacked")
    here.run("meson setup build unpacked --buildtype=plain -Dtests=disabled", f"--prefix={here / 'prefix'}")
    here.run("meson install -C build")
    for folder in "source", "unpacked", "build":
        shutil.rmtree(here / folder)

    for compiler in BOTH:
        here.run("prefix/bin/profcc", [need(compiler)], CONTINUOUS, "-D_GNU_SOURCE -DWITH_API -Iprefix/include",
                 PROGRAMS / "steps.c", "-o", compiler, env={"PROFCC_CACHE_DIR": "cache"})
        here.run(f"./{compiler} count 3 kill", status=KILLED)
    assert "FNDA:6,counted\n" in here.run("prefix/bin/profcc-data report --lcov /dev/stdout").stdout
    for name in ("bin/profc++", "share/man/man1/profcc-data.1", "share/bash-completion/completions/profcc",
                 "share/doc/profcc/LICENSE", "share/doc/profcc/docs/limits.md"):
        assert (here / "prefix" / name).is_file()
