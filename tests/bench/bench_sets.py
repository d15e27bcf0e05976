"""The cost of a set of counters for each thread, in code that addresses its counters directly."""

import json
from pathlib import Path

from measure import CLANG, GCC, HERE, PROFCC, Command, cpu_seconds, heading, paired, row, run, target

SOURCE_BASED = [CLANG, "-fprofile-instr-generate", "-fcoverage-mapping"]
ATOMIC = "-fprofile-update=atomic"
LIBRARY = ["-shared", "-fPIC"]

# The stock command, what profcc is told besides, the workload's own flags, and the targets for one thread and two.
BUILDS: dict[str, tuple[Command, Command, Command, tuple[float, float]]] = {
    "gcc, a program": ([GCC, "--coverage"], [], ["-c"], (1.15, 1.20)),
    "gcc, a shared library": ([GCC, "--coverage"], [], LIBRARY, (1.15, 1.20)),
    "clang's --coverage": ([CLANG, "--coverage"], [], ["-c"], (1.25, 1.30)),
    "remap": (SOURCE_BASED, ["-fprofile-continuous=remap"], ["-c"], (1.25, 1.30))}
RUST = """#[inline(never)] fn fib(n: u64) -> u64 { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }
    fn main() { let count = std::env::args().nth(1).unwrap().parse().unwrap();
        let all: Vec<_> = (0..count).map(|_| std::thread::spawn(|| fib(std::hint::black_box(36)))).collect();
        all.into_iter().for_each(|thread| { thread.join().unwrap(); }); }"""


def build(name: str, command: Command, flags: Command) -> str:
    part = f"./{name}.so" if flags == LIBRARY else f"{name}.o"
    run(*command, "-O2", "-Dmain=workload", str(HERE / "interpreter.c"), *flags, "-o", part)
    run(*command, "-O2", str(HERE / "threads.c"), part, "-o", name)
    return f"./{name}"


def counting_apart() -> None:
    """CPU time in each thread, as a ratio to the same compiler's plain counters on one thread."""
    for number, (title, (stock, more, flags, limits)) in enumerate(BUILDS.items()):
        ours = build(f"ours{number}", [PROFCC, *stock, *more], flags)
        times = paired({"stock": [build(f"stock{number}", stock, flags), "1", "33"],
                        "one": [ours, "1", "33"], "two": [ours, "2", "33"],
                        "atomic": [build(f"atomic{number}", [PROFCC, *stock, *more, ATOMIC], flags), "1", "33"]},
                       7, clock=cpu_seconds)
        target(f"{title}, one thread", times["one"] / times["stock"], limits[0])
        target(f"{title}, two threads", times["two"] / 2 / times["stock"], limits[1])
        print(f"- {title}, one thread with atomic counters: {times['atomic'] / times['stock']:.2f}")
    Path("calls.rs").write_text(RUST)
    command = ["/usr/bin/rustc", "-O", "-Cinstrument-coverage", "calls.rs", "-o"]
    run(*command, "stock")
    run(PROFCC, *command, "ours")
    times = paired({"stock": ["./stock", "1"], "one": ["./ours", "1"], "two": ["./ours", "2"]}, 7, clock=cpu_seconds)
    target("Rust, one thread", times["one"] / times["stock"], 0.65)
    target("Rust, two threads", times["two"] / 2 / times["stock"], 0.65)


def large_object(name: str, *flags: str) -> str:
    """It has 100,000 counters."""
    body = "".join(f"if (v[{index}] > n) v[{index + 1}] += n * {index + 3};" for index in range(19))
    Path("large.c").write_text("".join(f"void f{number}(int *v, int n) {{ {body} }}\n" for number in range(5000)))
    run(PROFCC, GCC, "--coverage", "-g0", "-fPIC", *flags, "-c", "large.c", "-o", f"{name}.o")
    return f"{name}.o"


def changing_code() -> None:
    """What the proof adds to a link, and the change of prefixes to the load of a library."""
    link = [PROFCC, GCC, "-shared", large_object("large"), "-o"]
    unproved = json.loads(run(*link[:2], "--dry-run", "--json", *link[2:], "unproved.so"))["command"]
    times = paired({"proved": [*link, "proved.so"], "unproved": unproved}, 15)
    target("milliseconds added to a link of 100,000 counters", (times["proved"] - times["unproved"]) * 1e3, 20)
    Path("main.c").write_text("#include <unistd.h>\nint main(void) { _exit(0); }")
    for name in "proved", "unproved":
        run(PROFCC, GCC, "--coverage", "main.c", "-Wl,--no-as-needed", f"./{name}.so", "-o", name)
    times = paired({name: [f"./{name}"] for name in ("proved", "unproved")}, 200)
    mebibytes = int(run("size", "-A", "proved.so").split(".text")[1].split()[0]) / 2**20
    target(f"milliseconds added to a load, for each of {mebibytes:.1f} MiB",
           (times["proved"] - times["unproved"]) * 1e3 / mebibytes, 1)


def reusing_sets() -> None:
    """What a thread's start and end cost with 20 modules, on the set of one that has ended."""
    count = 10_000
    Path("part.c").write_text("int workload(void) { return 0; }")
    for name, command in ("none", [GCC]), ("sets", [PROFCC, GCC, "--coverage"]):
        libraries = [f"./{name}{number}.so" for number in range(19)]
        for library in libraries:
            run(*command, *LIBRARY, "part.c", "-o", library)
        run(*command, str(HERE / "threads.c"), "-Wl,--no-as-needed", *libraries, "-o", name)
    times = paired({name: [f"./{name}", str(count)] for name in ("none", "sets")}, 9)
    heading("microseconds for a thread", *times)
    row("", *(seconds / count * 1e6 for seconds in times.values()))
    target("microseconds added to a thread", (times["sets"] - times["none"]) / count * 1e6, 50)


BENCHMARKS = [counting_apart, changing_code, reusing_sets]
