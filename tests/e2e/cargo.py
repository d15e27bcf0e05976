"""Rust crates for the tests. They have only path dependencies."""

from harness import CARGO, PROFCC, RUSTC, need

# It counts as often as its second argument says, and then dies as its first says.
DYING = """extern "C" { fn raise(signal: i32) -> i32; fn _exit(status: i32) -> !; }
#[no_mangle] #[inline(never)] pub extern "C" fn counted() {}
fn main() {
    let words: Vec<String> = std::env::args().collect();
    for _ in 0..words[2].parse().unwrap() {
        counted();
    }
    match words[1].as_str() {
        "kill" => unsafe { raise(9); },
        "abort" => std::process::abort(),
        "exit" => std::process::exit(0),
        "_exit" => unsafe { _exit(0) },
        _ => {}
    }
}
"""
LIBRARY = "#[no_mangle] #[inline(never)] pub extern \"C\" fn in_rust() {}\n"
CALLER = """#include <signal.h>
void in_rust(void);
void in_c(void) {}
int main(void) { for (int i = 0; i < 6; i++) in_rust(); in_c(); in_c(); raise(SIGKILL); }
"""
SERVER = """use std::io::BufRead;
fn answer(line: &str) -> usize {
    line.len()
}
fn main() {
    for line in std::io::stdin().lock().lines() {
        println!("{}", answer(&line.unwrap()));
    }
}
"""
KILLING_TEST = """use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
#[test]
fn answers() {
    let mut server = Command::new(env!("CARGO_BIN_EXE_app")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    server.stdin.as_mut().unwrap().write_all(b"a\\nbb\\nccc\\n").unwrap();
    assert_eq!(BufReader::new(server.stdout.as_mut().unwrap()).lines().take(3).count(), 3);
    server.kill().unwrap();
    server.wait().unwrap();
}
"""
WRAPPED = {"RUSTC_WORKSPACE_WRAPPER": PROFCC, "PROFCC_CONTINUOUS": 1}


def package(here, folder, name, manifest="", **sources):
    """A source named src_main is written to src/main.rs."""
    here.write(f"{folder}/Cargo.toml", f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n{manifest}\n')
    for path, text in sources.items():
        here.write(f"{folder}/{path.replace('_', '/')}.rs", text)


def settings(here):
    return {"RUSTC": need(RUSTC), "RUSTDOC": RUSTC.replace("rustc", "rustdoc"), "CARGO_HOME": here / "home",
            "CARGO_NET_OFFLINE": "true"}


def cargo(here, *arguments, env=WRAPPED, **options):
    result = here.run(need(CARGO), *arguments, quiet=False, env={**settings(here), **env}, **options)
    assert options.get("status") or "profcc:" not in result.stderr and "warning" not in result.stderr, result.stderr
    return result


def rustc(here, source, *flags, name="main", **options):
    here.write(f"{name}.rs", source)
    return here.profcc(need(RUSTC), f"--edition=2021 {name}.rs", *flags, **options)
