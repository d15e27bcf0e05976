"""profcc in front of rustc: counts through each death, in each kind of crate, and the reports."""

import os
import signal

import pytest

from cargo import CALLER, DYING, LIBRARY, rustc
from harness import CLANGS, CONTINUOUS, DEATHS, GCC, KILLED, NEWEST, PROFCC, RUSTC, TERMINATED, TOOLS, beside, need, need_file

COVERAGE, PGO = "-Cinstrument-coverage", "-Cprofile-generate"


@pytest.mark.parametrize("flags", [COVERAGE, f"{COVERAGE} -O -Cpanic=abort", f"{COVERAGE} -O -Clto=fat",
                                   f"{COVERAGE} -O -Clto=thin -Cstrip=symbols", f"{COVERAGE} -Cincremental=cache",
                                   f"{COVERAGE} -Ctarget-feature=+crt-static"])
def test_counts_are_exact_after_each_death(here, flags):
    rustc(here, DYING, flags)
    for runs, death in enumerate(["kill", "abort", "exit", "_exit"], 1):
        here.run("./main", death, "1000", status=DEATHS[death])
        assert here.count() == here.reported()["counted"] == runs * 1000
    assert here.data_json("report")["abrupt_runs"] == 3


@pytest.mark.parametrize("variable, name, files", [(None, "default_%m_%p.profraw", 2), (1, "default_%m.profraw", 1)])
def test_runs_share_a_file_if_continuous_mode_was_asked_for(here, variable, name, files):
    rustc(here, DYING, COVERAGE, env={"PROFCC_CONTINUOUS": variable})
    for _ in range(2):
        here.run("./main kill 1", status=KILLED)
    assert len(here.files()) == files and here.data_json("check", "main")["writes"] == name


@pytest.mark.parametrize("flag", [COVERAGE, PGO])
def test_threads_lose_nothing(here, flag):
    rustc(here, """#[no_mangle] #[inline(never)] pub extern "C" fn counted(n: i32) -> i32 { std::hint::black_box(n) }
        fn main() {
            let all: Vec<_> = (0..4).map(|_| std::thread::spawn(|| for n in 0..1000000 { counted(n); })).collect();
            all.into_iter().for_each(|thread| thread.join().unwrap());
            std::process::abort()
        }""", flag, "-O")
    here.run("./main", status=DEATHS["abort"])
    assert here.count() == 4000000


@pytest.mark.parametrize("flag", [COVERAGE, PGO])
def test_a_loop_that_crashes_keeps_its_iterations(here, flag):
    rustc(here, """extern "C" { fn mmap(a: usize, n: usize, p: i32, f: i32, d: i32, o: usize) -> *mut u8;
                                fn munmap(a: *mut u8, n: usize) -> i32; }
        #[no_mangle] #[inline(never)] pub unsafe extern "C" fn fill(to: *mut u8, size: usize) {
            let mut i = 0;
            while i < size {
                *to.add(i) = 0;
                i += 1;
            }
        }
        fn main() { unsafe { let to = mmap(0, 8192, 3, 0x22, -1, 0); munmap(to.add(4096), 4096);
                             fill(to, std::hint::black_box(8192)) } }""", flag, "-O")
    here.run("./main", status=DEATHS["segv"])
    assert max(here.counters()["fill"]) in (4096, 4097)


def test_profile_use_takes_a_killed_run(here):
    rustc(here, DYING, PGO, "-O")
    here.run("./main kill 1234", status=KILLED)
    here.data("merge -o trained.profdata")
    rustc(here, DYING, f"-O --emit=llvm-ir -Cprofile-use={here / 'trained.profdata'} -Cllvm-args=-pgo-warn-missing-function")
    assert "branch_weights" in (here / "main.ll").read_text() and "1234" in (here / "main.ll").read_text()


def test_a_cdylib_counts_and_exports_nothing_of_ours(here):
    rustc(here, LIBRARY, COVERAGE, "--crate-type=cdylib", name="plugin")
    here.run("cc", here.write("caller.c", CALLER), "./libplugin.so -Wl,-rpath,$ORIGIN -o caller")
    here.run("./caller", status=KILLED)
    assert here.reported()["in_rust"] == 6
    assert here.run("nm -D --defined-only libplugin.so").stdout.split()[2::3] == ["in_rust"]


@pytest.mark.parametrize("compiler, flag", [(NEWEST, COVERAGE), (NEWEST, PGO), (GCC, COVERAGE), (GCC, PGO)])
def test_a_static_library_counts_in_a_c_program(here, compiler, flag):
    rustc(here, LIBRARY, flag, "-O --crate-type=staticlib", name="part")
    here.use(compiler).cc(here.write("caller.c", CALLER), "libpart.a -o caller")
    here.run("./caller", status=KILLED)
    assert here.use(NEWEST).count("in_rust") == 6


@pytest.mark.parametrize("linker", ["rustc", "clang"])
def test_c_and_rust_give_one_report(here, linker):
    here.cc(CONTINUOUS, "-c", here.write("caller.c", CALLER))
    if linker == "rustc":
        rustc(here, "#![no_main]\n" + LIBRARY, COVERAGE, "-Clink-arg=caller.o -Clink-arg=-lc -o both", name="part")
    else:
        rustc(here, LIBRARY, COVERAGE, "--crate-type=staticlib", name="part")
        here.cc("caller.o libpart.a -o both")
    here.run("./both", status=KILLED)
    sources = here.sources()
    assert (sources["part.rs"].functions, sources["caller.c"].functions) == ({"in_rust": 6}, {"in_c": 2, "main": 1})


def test_a_crate_without_counters_links_the_runtime_for_its_c_library(here):
    here.cc(CONTINUOUS, "-c", here.write("part.c", "void counted(void) {}\n"))
    here.run("ar rc libpart.a part.o")
    rustc(here, 'extern "C" { fn counted(); } fn main() { unsafe { counted(); counted() } std::process::abort() }',
          "-L. -lstatic=part")
    here.run("./main", status=DEATHS["abort"])
    assert here.reported()["counted"] == 2


def test_objects_of_another_raw_format_are_refused(here):
    here.use(CLANGS[0]).cc(CONTINUOUS, "-c", here.write("caller.c", CALLER))
    said = rustc(here, "#![no_main]\n" + LIBRARY, COVERAGE, "-Clink-arg=caller.o", status=1, quiet=False).stderr
    assert "profcc: " in said and "format" in said and not (here / "main").exists()


def test_the_users_linker_still_links(here):
    linker = here.script("bin/my-gcc", 'echo "$@" >> "$(dirname "$0")/log"; exec gcc "$@"')
    rustc(here, DYING, COVERAGE, f"-Clinker={linker} -Clink-arg=-fuse-ld=mold")
    here.run("./main kill 3", status=KILLED)
    assert here.count() == 3 and "-fuse-ld=mold" in (here / "bin/log").read_text().splitlines()[-1]
    assert "mold" in here.run("readelf -p .comment main").stdout


@pytest.mark.parametrize("arguments", ["-vV", "-C help", "--print cfg", "--explain E0308", "--help", "--json",
                                       "- --crate-name ___ --print=file-names --crate-type bin", "missing.rs"])
def test_other_commands_pass_through(here, arguments):
    direct = here.run(need(RUSTC), arguments, status=None, quiet=False)
    wrapped = here.profcc(RUSTC, arguments, status=direct.returncode, quiet=False, env={"PROFCC_CONTINUOUS": 1})
    assert (wrapped.stdout, wrapped.stderr) == (direct.stdout, direct.stderr)


def test_a_signal_reaches_the_rustc_that_profcc_waits_for(here):
    stalls = here.script("rustc", f'case "$*" in *a.rs*) echo $$; exec sleep 9;; esac; exec {need(RUSTC)} "$@"')
    process = here.start(PROFCC, stalls, "-Cinstrument-coverage --crate-name=a --emit=dep-info,link --out-dir . a.rs",
                         env={"CARGO_CRATE_NAME": "a"})
    own_id = int(process.stdout.readline())
    assert own_id != process.pid
    process.terminate()
    assert process.wait() == -signal.SIGTERM and not os.path.exists(f"/proc/{own_id}")


def test_clippy_gets_its_own_arguments(here):
    clippy = here.script("clippy-driver", 'echo "$@"')
    assert here.profcc(clippy, need(RUSTC), "main.rs", env={"PROFCC_CONTINUOUS": 1}).stdout == f"{RUSTC} main.rs\n"


def test_a_response_file_is_read_and_a_later_off_wins(here):
    rustc(here, DYING, f"@{here.write('on', '-C' + os.linesep + 'instrument_coverage' + os.linesep)}")
    here.run("./main kill 3", status=KILLED)
    assert here.count() == 3
    rustc(here, DYING, "@on -Cinstrument-coverage=off")
    assert here.data_json("check", "main", status=2)["instrumented"] is False


def test_starting_programs_does_not_swell_the_profile(here):
    rustc(here, 'fn main() { std::process::Command::new("true").status().unwrap(); }', COVERAGE)
    here.run("./main")
    assert sum(path.stat().st_size for path in here.files()) <= 5 * 4096


def test_a_child_counts_after_the_program_gives_up_root(here, open_to_all):
    rustc(here, """extern "C" { fn setuid(id: u32) -> i32; fn fork() -> i32; fn wait(status: usize) -> i32; fn _exit(n: i32); }
        #[no_mangle] pub extern "C" fn counted() {}
        fn main() { unsafe { assert_eq!(setuid(65534), 0); let child = fork();
                             for _ in 0..100000 { counted() } if child > 0 { wait(0); } _exit(0) } }""", COVERAGE)
    here.run("./main")
    assert here.count() == 200000 and here.data_json("report")["runs"] == 2


@pytest.mark.parametrize("scheme", ["-Csymbol-mangling-version=v0", "-Zunstable-options -Csymbol-mangling-version=legacy"])
def test_names_are_demangled_and_the_standard_library_is_left_out(here, scheme):
    rustc(here, """thread_local! { static KEPT: std::cell::Cell<i32> = std::cell::Cell::new(1); }
        mod shapes { pub fn area<T: Copy>(side: T) -> T { side } }
        fn main() { shapes::area(1u8); shapes::area(2.0f32); KEPT.with(|kept| kept.set(2)); }""", COVERAGE, scheme, "-Awarnings",
          env={"RUSTC_BOOTSTRAP": 1}, quiet=False)
    here.run("./main")
    assert list(here.sources()) == ["main.rs"]
    functions = here.data_json("report", "--functions")["files"][0]["function_list"]
    assert [function["calls"] for function in functions if function["name"].startswith("main::shapes::area")] == [2]
    assert "main::main" in here.data("report --functions").stdout


def test_run_corrects_the_point_of_death(here):
    rustc(here, """extern "C" { fn raise(signal: i32) -> i32; }
        fn serve(request: i32) {
            unsafe { raise(if request == 2 { 9 } else { 0 }) };
            std::hint::black_box(request);
        }
        fn main() {
            for request in 0..5 {
                serve(request);
                std::hint::black_box(request);
            }
            println!("shutting down");
        }""", COVERAGE)
    here.data("run ./main", status=KILLED)
    lines = here.sources()["main.rs"].lines
    assert [lines[number] for number in (3, 4, 8, 9, 11)] == [3, 2, 3, 2, 0]
    assert "main.rs:3" in here.data("report").stdout


@pytest.mark.parametrize("triple, tested", [("x86_64-unknown-linux-gnu", "run"), ("x86_64-pc-windows-gnu", "emulated"),
                                            ("aarch64-unknown-linux-gnu", "untested")])
def test_explain_has_rustc(here, triple, tested):
    explained = here.json("--explain --json rustc", triple)
    assert (explained["supported"], explained["tested"]) == (True, tested)
    assert "rustc" in here.profcc("--explain", triple).stdout


def old_rustc(here):
    """Debian's older rustc has a standard library for Windows, but no profiler_builtins."""
    usr = TOOLS / "old-rust/usr"
    compiler = need_file(usr / "bin/rustc")
    here.environment["LD_LIBRARY_PATH"] = usr / "lib/x86_64-linux-gnu"
    target = f"--target=x86_64-pc-windows-gnu --sysroot={usr}"
    here.write("profiler_builtins.rs", "#![feature(no_core, profiler_runtime)] #![no_core] #![profiler_runtime]")
    here.run(compiler, target, "--crate-type=rlib profiler_builtins.rs --out-dir=extra", env={"RUSTC_BOOTSTRAP": 1})
    return [compiler, *target.split(), "--edition=2021", "-Lcrate=extra", "-Ldependency=extra", COVERAGE]


@pytest.mark.parametrize("level", ["-Copt-level=0", "-O"])
def test_two_crates_and_a_generic_function_on_windows(here, wine, level):
    command = [*old_rustc(here), level]
    here.profcc(command, "--crate-type=rlib", here.write("part.rs", """pub fn generic<T>(value: T) -> T {
            value
        }
        pub fn plain() -> u8 {
            generic(1)
        }
        pub fn unused() {}"""))
    here.profcc(command, "--extern part=libpart.rlib", here.write("main.rs", """
        extern "system" { fn TerminateProcess(process: isize, status: u32) -> i32; }
        fn main() {
            for _ in 0..5 {
                part::plain();
                part::generic("text");
            }
            unsafe { TerminateProcess(-1, 42) };
        }"""))
    here.run("wine main.exe", status=TERMINATED)
    sources = here.sources()
    assert [sources["part.rs"].lines[number] for number in (2, 5, 7)] == [10, 5, 0]
    assert sources["main.rs"].lines[5] == 5


def test_merge_finds_llvm_profdata_in_the_sysroot_or_says_how_to_get_it(here):
    rustc(here, "fn main() {}\n", "-Cprofile-generate")
    here.run("./main")
    here.script("path/rustc", f'test "$*" = "--print target-libdir" && echo {here.path}/sysroot/host/lib')
    assert "rustup component add llvm-tools" in here.data_refused("merge -o m.profdata", env={"PATH": here / "path"})
    (here / "sysroot/host/bin").mkdir(parents=True)
    (here / "sysroot/host/bin/llvm-profdata").symlink_to(beside(NEWEST, "llvm-profdata"))
    here.data("merge -o m.profdata", env={"PATH": here / "path"})
    assert (here / "m.profdata").stat().st_size
