"""A crate's figures are right with no options."""

import os
import shutil

import pytest

from cargo import WRAPPED, package, settings
from editing import saving_during_compile
from harness import CARGO, RUSTC, need
from marks import check_marks
from test_gates import commit

LIBRARY = """/// ```
/// assert_eq!(app::double(2), 4);
/// assert_eq!(app::same(1), 1);
/// ```
pub fn double(x: u32) -> u32 {
    x * 2
}
pub fn same<T>(x: T) -> T {
    x
}
pub fn unused<T>(x: T) -> T {
    x
}
/// ```should_panic
/// app::checked(0);
/// ```
pub fn checked(x: u32) -> u32 {
    let y = 10 / std::hint::black_box(x);
    y + 1
}
"""


def run_tests(here, *arguments):
    here.data("run --clean --", need(CARGO), "test", *arguments, quiet=False, env={**settings(here), **WRAPPED})


def test_documentation_tests_count(here):
    package(here, ".", "app", src_lib=LIBRARY)
    for _ in range(2):
        run_tests(here)
        lines = here.sources("--fail-under 10")["src/lib.rs"].lines
        assert [lines.get(number) for number in (2, 3, 6, 9, 12, 15, 18, 19)] == [None, None, 1, 1, 0, None, 1, 0]
    assert len(here.files("documentation-tests/[0-9a-f][0-9a-f]*")) == 2
    os.utime(here / "src/lib.rs", (2e9, 2e9))
    here.data("report --fail-under 10")
    here.write("src/lib.rs", LIBRARY.replace("x * 2", "2 * x"))
    os.utime(here / "src/lib.rs", (1, 1))
    assert "present text" in here.data("report --fail-under 10", status=2, quiet=False).stderr
    here.data("clean")
    assert here.files("documentation-tests/[0-9a-f][0-9a-f]*") == []


def test_a_workspace_has_its_libraries_and_not_its_tests(here):
    here.write("Cargo.toml", '[workspace]\nmembers = ["a", "b", "tests/c"]\nresolver = "2"\n')
    package(here, "a", "a",
            src_lib="pub mod types;\npub fn used<T>(x: T) -> T {\n    x\n}\npub fn unused<T>(x: T) -> T {\n    x\n}\n",
            src_types="#[derive(Debug)]\npub struct Point {\n    pub x: u32,\n}\n", build="fn main() {\n}\n",
            tests_all="#[test]\nfn all() {\n    a::used(1);\n}\n", examples_one="fn main() {}\n",
            benches_one="#[test]\nfn b() {}\n")
    package(here, "b", "b", src_lib="pub fn b() -> u32 {\n    1\n}\n")
    package(here, "tests/c", "c", src_lib="pub fn c() {}\n")
    here.write(".gitignore", "target\nhome\nprofcc-profiles\nCargo.lock\n")
    commit(here)
    here.write("a/build.rs", 'fn main() {\n    println!("cargo:rerun-if-changed=build.rs");\n}\n')
    here.write("a/src/types.rs", "#[derive(Debug)]\npub struct Point {\n    pub x: u64,\n}\n")
    run_tests(here, "--all-targets")
    sources = here.sources()
    assert sources.keys() == here.sources("--include .").keys() == {"a/src/lib.rs", "b/src/lib.rs", "tests/c/src/lib.rs"}
    assert (sources["a/src/lib.rs"].lines[3], sources["a/src/lib.rs"].lines[6], sources["b/src/lib.rs"].lines[2]) == (1, 0, 0)
    assert here.sources("--include a/src --include a/tests").keys() == {"a/src/lib.rs", "a/tests/all.rs"}
    assert "leave it out: a/build.rs" in here.data("report --diff-base HEAD --fail-under 100").stdout


def test_a_profile_without_functions_is_sound(here):
    here.run(need(RUSTC), "-Cinstrument-coverage --test", here.write("empty.rs", "pub fn f() {}\n"))
    here.run("./empty")
    assert here.files() and here.sources("--strict")["empty.rs"].lines == {1: 0}


def test_removed_targets_and_generated_code_do_not_count(here):
    package(here, ".", "app", src_lib='include!(concat!(env!("OUT_DIR"), "/made.rs"));\npub fn a() {}\npub fn b() {}\n',
            build='fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "pub fn made() {}").unwrap(); }',
            tests_a="#[test] fn a() { app::a() }", tests_b="#[test] fn b() { app::b() }")
    here.write("src/bin/old.rs", "fn main() {}\n")
    run_tests(here)
    assert here.sources().keys() == {"src/lib.rs", "src/bin/old.rs"}
    shutil.rmtree(here / "src/bin")
    (here / "tests/b.rs").unlink()
    assert {name: source.lines for name, source in here.sources(quiet=False).items()} == {"src/lib.rs": {2: 1, 3: 0}}


def test_a_target_folder_elsewhere_has_the_code_that_never_ran(here):
    here.write("Cargo.toml", '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n')
    package(here, "a", "a", src_lib="pub fn a() {}\n", src_main="fn main() {}\n", tests_a="#[test] fn a() { a::a() }")
    package(here, "b", "b", src_lib="pub fn b() {}\n")
    environment = {"env": {**settings(here), **WRAPPED}, "quiet": False}
    here.run(need(CARGO), "build", **environment)
    here.data("run --", CARGO, "test --test a", cwd=here / "a", **environment)
    files = here.data_json("report --root .", cwd=here / "a")["files"]
    assert {file["path"]: file["lines"]["covered"] for file in files} == {"src/lib.rs": 1, "src/main.rs": 0}


def test_a_function_that_an_attribute_has_rewritten_is_uncertain(here):
    here.run(need(RUSTC), "--crate-type=proc-macro --edition=2021 --extern=proc_macro", here.write("again.rs", """
        use proc_macro::TokenStream;
        #[proc_macro_attribute]
        pub fn parsed(_: TokenStream, item: TokenStream) -> TokenStream { item.to_string().parse().unwrap() }"""))
    here.profcc(RUSTC, "-Cinstrument-coverage --edition=2021 --extern=again=libagain.so", here.write("a.rs", """
        #[again::parsed]
        fn hidden() {
            println!(); // =?
        }
        #[cfg(test)]
        mod tests {
            #[again::parsed]
            fn absent() {
                println!(); // =-
            }
        }
        #[inline]
        fn main() {
            hidden(); // =1
        }"""))
    here.run("./a")
    check_marks(here, "a.rs")


def test_a_library_that_is_also_linked_has_its_text_compared(here):
    package(here, ".", "app", src_lib="pub fn f() -> i32 { 1 }\n", src_main="fn main() { app::f(); }\n")
    here.write("Cargo.toml", (here / "Cargo.toml").read_text() + '[lib]\ncrate-type = ["cdylib", "rlib"]\n')
    here.data("run --", need(CARGO), "run", quiet=False, env={**settings(here), **WRAPPED})
    for path in here.files("libapp*.so"):
        path.unlink()
    here.write("src/lib.rs", "pub fn f() -> i32 { 2 }\n")
    os.utime(here / "src/lib.rs", (1, 1))
    assert "present text" in here.data("report --fail-under 10", status=2, quiet=False).stderr


@pytest.mark.parametrize("name", ["src/lib.rs", "src/main.rs"])
def test_a_source_that_is_saved_during_its_compile_passes_no_threshold(here, name):
    package(here, ".", "app", src_lib="pub fn f() -> i32 { 0 }\n", src_main="fn main() { let _ = app::f() + 0; }\n")
    here.write(name, (here / name).read_text() + 'const _: &str = include_str!("late");\n')
    with saving_during_compile(here, name, "src/late"):
        here.data("run --", need(CARGO), "run", quiet=False, env={**settings(here), **WRAPPED})
    assert f"present text of {name}" in here.data("report --fail-under 10", status=2, quiet=False).stderr


def test_a_source_that_a_macro_writes_during_the_compile_fails_no_threshold(here):
    package(here, "maker", "maker", "[lib]\nproc-macro = true", build="fn main() {}", src_lib="""#[proc_macro]
        pub fn make(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            let path = concat!(env!("OUT_DIR"), "/made.rs");
            std::thread::sleep(std::time::Duration::from_millis(50));
            std::fs::write(path, "fn made() {}").unwrap();
            format!("include!({path:?});").parse().unwrap()
        }""")
    package(here, ".", "app", '[dependencies]\nmaker = { path = "maker" }', src_main="maker::make!();\nfn main() { made() }\n")
    here.data("run --", need(CARGO), "run", quiet=False, env={**settings(here), **WRAPPED})
    assert here.sources("--fail-under 100")["src/main.rs"].lines == {2: 1}


def test_libraries_of_an_earlier_text_stay_out_whatever_the_times(here):
    library = 'pub mod extra;\npub fn f() {}\n#[cfg(feature = "x")]\npub fn x() -> i32 {\n    5\n}\n'
    package(here, ".", "app", src_lib=library, src_extra="pub fn g() {}\n",
            src_main="fn main() { app::f() }\n#[test]\nfn t() { main() }\n")
    here.write("Cargo.toml", (here / "Cargo.toml").read_text() + "[features]\nx = []\n")
    run_tests(here, "--all-features")
    run_tests(here)
    here.write("src/lib.rs", library.replace("pub mod extra;", "").replace("5", "6"))
    run_tests(here)
    for name in "lib", "extra":
        os.utime(here / f"src/{name}.rs", (2e9, 2e9))
    assert [number for number, count in here.sources()["src/lib.rs"].lines.items() if not count] == []
