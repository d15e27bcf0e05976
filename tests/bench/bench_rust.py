"""The cost of profcc in front of rustc."""

from pathlib import Path

from measure import GCC, PROFCC, heading, instructions, paired, row, run, target

RUSTC = "/usr/bin/rustc"
WORKLOADS = {
    "calls": "#[inline(never)] fn fib(n: u64) -> u64 { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }\n"
             "fn main() { std::hint::black_box(fib(std::hint::black_box(30))); }",
    "loops": "fn main() { let mut sieve = vec![true; std::hint::black_box(2_000_000)];\n"
             "for n in 2..sieve.len() { if sieve[n] { for m in (2 * n..sieve.len()).step_by(n) { sieve[m] = false } } }\n"
             "std::hint::black_box(sieve); }"}


def rustc_driving() -> None:
    """What profcc adds to a command that does not link, with a rustc that does nothing."""
    Path("idle").mkdir(exist_ok=True)
    Path("idle.c").write_text(f"""#include <string.h>
        #include <unistd.h>
        int main(int c, char **v) {{ return c > 1 && strstr(v[1], "idle") ? 0 : execv(v[0] = "{RUSTC}", v); }}""")
    run(GCC, "-O2", "idle.c", "-o", "idle/rustc")
    library = ["idle/rustc", "idle.rs", "--crate-name=idle", "--crate-type=lib", "--emit=dep-info,link", "--out-dir=idle"]
    cargo = ["env", "CARGO_CRATE_NAME=idle", "PROFCC_CONTINUOUS=1"]
    times = paired({"alone": [*cargo, *library], "passed through": ["env", PROFCC, *library],
                    "instrumented": ["env", PROFCC, *library, "-Cinstrument-coverage"],
                    "under cargo": [*cargo, PROFCC, *library]},
                   2000, lambda _: rewrite_dependencies())
    heading("a rustc that does nothing", *times)
    row("microseconds", *(round(seconds * 1e6) for seconds in times.values()))
    target("milliseconds added to a command", (max(times.values()) - times["alone"]) * 1e3, 1)


def rewrite_dependencies() -> None:
    Path("idle/idle.d").unlink(missing_ok=True)
    Path("idle/idle.d").write_text("idle.d: idle.rs\n")


def rust_running() -> None:
    """Instructions, as ratios to rustc's own coverage."""
    for name, source in WORKLOADS.items():
        Path(f"{name}.rs").write_text(source)
        command = [RUSTC, "-O", "-Cinstrument-coverage", f"{name}.rs"]
        run(*command, "-o", "stock")
        run(PROFCC, *command, "-o", "wrapped")
        target(name, instructions(["./wrapped"]) / instructions(["./stock"]), 1.02)


BENCHMARKS = [rustc_driving, rust_running]
