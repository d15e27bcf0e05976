"""The README's first command, and an installation that outlives its source."""

import re
import shutil

from harness import CONTINUOUS, KILLED, PROGRAMS, ROOT, need


def copy_source(here):
    return shutil.copytree(ROOT, here / "source", 
                           ignore=lambda folder, _: [".git", "build"] if folder == str(ROOT) else [])


def test_the_demo_shows_a_killed_servers_counts(here):
    need("clang"), need("llvm-cov"), need("meson")
    output = here.run(copy_source(here) / "scripts/demo").stdout
    assert "kill -KILL" in output
    assert re.search(r"\|\s+3\|    total \+= strtol", output) and re.search(r"\|\s+0\|    total = 0", output)


def test_an_installed_profcc_needs_neither_source_nor_build(here):
    source = copy_source(here)
    here.run(need("meson"), "setup build source --buildtype=plain", f"--prefix={here / 'prefix'}")
    here.run("meson install -C build")
    shutil.rmtree(source)
    shutil.rmtree(here / "build")
    here.run("prefix/bin/profcc", [need(here.compiler)], CONTINUOUS, "-D_GNU_SOURCE -DWITH_API -Iprefix/include",
             PROGRAMS / "steps.c", env={"PROFCC_CACHE_DIR": "cache"})
    here.run("./a.out count 3 kill", status=KILLED)
    assert here.count() == 3 and (here / "prefix/bin/profc++").exists()
