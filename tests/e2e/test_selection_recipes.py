"""The manual's commands that name each test, and that run only those which a change needs."""

import re

import pytest

from cargo import WRAPPED, package, settings
from harness import BUILD, CARGO, GCC, ROOT, TOOLS, need, need_file
from test_gates import commit, git

PROGRAM = """#include <stdio.h>
static void one(void) { fputs("one ", fopen(LOG, "a")); }
static void two(void) { fputs("two ", fopen(LOG, "a")); }
int main(int count, char **words) { words[1][0] == 'o' ? one() : two(); }
"""
CRATE = """pub fn note(word: &str) {
    use std::io::Write;
    write!(std::fs::File::options().append(true).create(true).open("log").unwrap(), "{word} ").unwrap();
}
#[test]
fn one() { note("one"); }
#[test]
fn two() { note("two"); }
"""


def set_up(here, runner):
    """Returns the source, and the variables for the recipe."""
    if runner == "cargo-nextest":
        need(CARGO), need_file(TOOLS / "conda/bin/cargo-nextest")
        package(here, ".", "app", src_lib=CRATE)
        return here / "src/lib.rs", {**settings(here), **WRAPPED}
    here.write("app.c", f'#define LOG "{here.path}/log"\n{PROGRAM}')
    variables = {"CC": f"{BUILD}/src/profcc {need(GCC)}", "PROFCC_CONTINUOUS": 1}
    if runner == "ctest":
        here.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.19)
            project(app C)
            enable_testing()
            add_executable(app app.c)
            add_test(NAME "case (1)" COMMAND app one)
            add_test(NAME "case (2)" COMMAND app two)""")
        here.run(need("cmake"), "-B build", env=variables)
        here.run("cmake --build build", env=variables)
    else:
        here.write("meson.build", """project('app', 'c')
            app = executable('app', 'app.c')
            test('case 1', app, args: 'one')
            test('case 2', app, args: 'two', protocol: 'gtest')""")
        here.run(need("meson"), "setup build", env=variables)
    return here / "app.c", variables


@pytest.mark.parametrize("runner", ["ctest", "Meson", "cargo-nextest"])
def test_only_the_test_that_a_change_needs_runs_again(here, runner):
    need("jq")
    section = (ROOT / "docs/running.md").read_text().partition(f"### {runner}\n")[2]
    naming, selecting = re.findall(r"```sh\n(.*?)```", section, re.S)[:2]
    source, variables = set_up(here, runner)
    variables["PATH"] = f"{BUILD}/src:{here.environment['PATH']}:{TOOLS}/conda/bin"
    here.write(".gitignore", "build\ntarget\nhome\n")
    commit(here)
    git(here, "branch -M main")

    def tests_run_by(commands):
        here.write("log", "")
        here.run(["bash", "-ec", commands], quiet=False, env=variables)
        return sorted((here / "log").read_text().split())

    assert tests_run_by(naming) == ["one", "two"]
    assert tests_run_by(selecting) == []
    source.write_text(source.read_text().replace('"two', '"changed'))
    assert tests_run_by(selecting) == ["changed"]
    if runner == "ctest":
        lists = here / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("add_test(", 'add_test(NAME added COMMAND app one)\nadd_test(', 1))
        assert tests_run_by(selecting) == ["changed", "one", "one"]
