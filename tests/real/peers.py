"""What gcovr, llvm-cov and cargo-llvm-cov report for the same project and tests."""

import json
from collections import Counter
from pathlib import Path

import truth
from tree import GCOV, ROOT, Tree

CONDA = ROOT / "build/tools/conda/bin"


def by_llvm_cov(covered: Tree) -> None:
    modules = {row["module"] for row in json.loads(covered.require("profcc-data status --json").output)["profiles"]}
    covered.require("profcc-data merge -o peer.profdata")
    objects = " ".join(f"-object={module}" for module in sorted(modules))
    covered.require(f"sh -c 'llvm-cov-22 export -format=lcov -instr-profile=peer.profdata {objects} > peer.info'")


def by_cargo_llvm_cov(tree: Tree) -> None:
    """Cargo's options come from a file, since the tool does not pass them on."""
    (tree.path / ".cargo").mkdir(exist_ok=True)
    (tree.path / ".cargo/config.toml").write_text(
        '[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "/usr/share/cargo/registry"\n')
    tree.environment.update(PATH=f"{tree.environment['PATH']}:{CONDA}", LLVM_COV="llvm-cov-22", LLVM_PROFDATA="llvm-profdata-22")
    selection = " ".join(word for word in tree.project.test.split() if word in ("--lib", "--tests"))
    tree.require(f"cargo llvm-cov --offline {selection} --lcov --output-path peer.info")
    tree.require("cargo llvm-cov report --offline --json --summary-only --output-path peer.json")


def explain(covered: Tree, ours: dict[truth.Line, int], theirs: dict[truth.Line, int]) -> str:
    """The lines on which two reports differ, by kind."""
    def state(counts: dict[truth.Line, int], line: truth.Line) -> str:
        return "no line" if line not in counts else "run" if counts[line] else "missed"

    kinds = Counter(f"{state(ours, line)} here and {state(theirs, line)} there, "
                    f"{'a statement' if truth.is_statement(covered.path, line) else 'no statement'}"
                    for line in {*ours, *theirs} if state(ours, line) != state(theirs, line))
    return "; ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())) or "none"


def compare_totals(covered: Tree, peer: Tree) -> str:
    ours = json.loads(covered.require("profcc-data report --json --lcov own.info").output)["total"]
    theirs = json.loads((peer.path / "peer.json").read_text())["data"][0]["totals"]
    figures = ", ".join(f"{kind} {ours[kind]['covered']}/{ours[kind]['total']} and "
                        f"{theirs[kind]['covered']}/{theirs[kind]['count']}"
                        for kind in ("lines", "functions", "regions"))
    differences = explain(covered, truth.read_lcov(covered.path, covered.path / "own.info"),
                          truth.read_lcov(peer.path, peer.path / "peer.info"))
    return f"profcc's and its totals: {figures}\n  lines that differ: {differences}"


def judge(plain: Tree, covered: Tree, compiler: str, traces: Path) -> str:
    tree, more = covered, ""
    if (covered.path / "Cargo.toml").exists():
        name, tree = "cargo-llvm-cov", Tree(covered.project, compiler, covered.path.with_name("peer"), is_covered=False)
        by_cargo_llvm_cov(tree)
        more = f"\n  {compare_totals(covered, tree)}"
    elif compiler == "gcc":
        name = "gcovr"
        covered.require(f"{CONDA}/gcovr --gcov-executable={GCOV} --gcov-ignore-errors=all --gcov-ignore-parse-errors=all "
                        "--merge-mode-functions=separate --lcov=peer.info")
    else:
        name = "llvm-cov"
        by_llvm_cov(covered)
    verdict = truth.judge(plain.path, traces, truth.read_lcov(tree.path, tree.path / "peer.info"), set())
    ours = truth.judge(plain.path, traces, truth.read_lcov(covered.path, covered.path / "report.info"),
                       truth.read_uncertain(covered.path, covered.path / "report.json"))
    return (f"with nothing excused, {name} has {len(verdict.false)} false and {len(verdict.hidden)} hidden lines, "
            f"and profcc {len(ours.false)} and {len(ours.hidden)}{more}")
