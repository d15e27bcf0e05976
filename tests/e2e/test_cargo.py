"""profcc as cargo's wrapper."""

import os

import pytest

from cargo import DYING, KILLING_TEST, SERVER, WRAPPED, cargo, package
from harness import KILLED, NEWEST, PROFCC, TOOLS, beside, need_file, read_lcov


@pytest.mark.parametrize("profile", ["", "--release"])
def test_a_server_that_its_test_kills_is_covered(here, profile):
    package(here, ".", "app", src_main=SERVER, tests_server=KILLING_TEST)
    cargo(here, "test", profile)
    sources = here.sources("--include src --include tests")
    assert sorted(sources) == ["src/main.rs", "tests/server.rs"]
    assert sources["src/main.rs"].lines[3] == 3 and sources["tests/server.rs"].lines[8] == 1


def test_the_variable_rebuilds_what_it_must(here):
    package(here, ".", "app", src_main=DYING)
    for value, counts in (None, False), (1, True), (1, True), (0, False), (1, True), (None, False):
        cargo(here, "build", env={**WRAPPED, "PROFCC_CONTINUOUS": value})
        here.run("target/debug/app kill 4", status=KILLED)
        assert here.count() == 4 if counts else here.files() == []
        here.data("clean", status=None, quiet=False)
    assert "Compiling" not in cargo(here, "build", env={**WRAPPED, "PROFCC_CONTINUOUS": None}).stderr


@pytest.mark.parametrize("flags", [None, "-Cinstrument-coverage"])
def test_build_scripts_and_macros_leave_nothing_among_the_sources(here, flags):
    package(here, "macros", "macros", "[lib]\nproc-macro = true", src_lib="""
        #[proc_macro] pub fn same(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input }""")
    package(here, ".", "app", '[dependencies]\nmacros = {path = "macros"}\n[workspace]', build="fn main() {}",
            src_main="fn main() { macros::same!(std::process::abort()) }")
    cargo(here, "build", env={**WRAPPED, "RUSTFLAGS": flags})
    assert [path for path in here.files() if here / "target" not in path.parents] == []
    assert flags or here.files() == []
    here.run("target/debug/app", status=-6)
    assert here.sources()["src/main.rs"].lines == {1: 1}


def test_registry_crates_are_left_out_and_members_are_not(here):
    crate = "home/registry/src/index.example-0123/dep-1.0.0"
    package(here, crate, "dep", src_lib="pub fn theirs() {}")
    package(here, "member", "member", src_lib="pub fn ours() {}")
    package(here, ".", "app", f'[dependencies]\ndep = {{path = "{crate}"}}\nmember = {{path = "member"}}',
            src_main="fn main() { dep::theirs(); member::ours(); std::process::abort() }")
    cargo(here, "run", env={"RUSTC_WRAPPER": PROFCC, "PROFCC_CONTINUOUS": 1}, status=-6)
    assert sorted(here.sources()) == ["member/src/lib.rs", "src/main.rs"]
    assert list(here.sources("--include dep-1.0.0")) == [f"{crate}/src/lib.rs"]


def test_doctests_and_cargo_check_still_pass(here):
    package(here, ".", "part", src_lib="/// ```\n/// assert_eq!(part::one(), 1);\n/// ```\npub fn one() -> i32 { 1 }\n")
    cargo(here, "check")
    assert "1 passed" in cargo(here, "test --doc").stdout


@pytest.mark.parametrize("wrapper, count", [(None, 0), (PROFCC, 3)])
def test_cargo_llvm_cov_shows_the_killed_server(here, wrapper, count):
    package(here, ".", "app", src_main=SERVER, tests_server=KILLING_TEST)
    program = need_file(TOOLS / "conda/bin/cargo-llvm-cov")
    here.environment["PATH"] = os.pathsep.join(["/usr/bin", here.environment["PATH"], os.path.dirname(program)])
    output = cargo(here, "llvm-cov --lcov", env={"RUSTC_WRAPPER": wrapper, "LLVM_COV": beside(NEWEST, "llvm-cov"),
                                                 "LLVM_PROFDATA": beside(NEWEST, "llvm-profdata")}).stdout
    assert read_lcov(output)[str(here / "src/main.rs")].lines[3] == count


def test_a_procedural_macro_that_ran_is_not_missed(here):
    package(here, "macros", "macros", "[lib]\nproc-macro = true", src_lib="""
        #[proc_macro] pub fn same(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input }
        #[test] fn unit() {}""")
    package(here, ".", "app", '[dependencies]\nmacros = {path = "macros"}\n[workspace]',
            src_lib="#[test] fn t() { macros::same!(()) }")
    cargo(here, "test --workspace --lib")
    assert list(here.sources("--all")) == ["src/lib.rs"]
