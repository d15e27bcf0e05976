"""Builds real projects with and without profcc, runs their own tests, and judges the report."""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import gcov_reference
import peers
import selection
import server
import truth
from excuses import Excuse, read_excuses, reason_for
from projects import PROJECTS
from tree import COMPILERS, GCOV, GCOV_DUMP, ROOT, SOURCES, Failure, Results, Tree

SHUTDOWN_SECONDS = 60  # for a server that the tests did not wait for
PINNED = Path(__file__).with_name("pinned.tsv")
FINDINGS = ROOT / "build/real-findings"
FAULTS = "false", "hidden", "absent", "uncertain"
ROW = "{:16} {:8} {:>6} {:>7} {:>6} {:>7} {:>7} {:>9} {:>7} {:>6} {:>6}"

Figures = dict[str, int]  # "tests", and the FAULTS if the project's lines are judged


def read_pinned() -> dict[tuple[str, str], Figures]:
    with PINNED.open() as file:
        return {(row.pop("project"), row.pop("compiler")): {name: int(value) for name, value in row.items() if value != "-"}
                for row in csv.DictReader(file, delimiter="\t")}


def write_pinned(pinned: dict[tuple[str, str], Figures]) -> None:
    with PINNED.open("w") as file:
        writer = csv.DictWriter(file, ["project", "compiler", "tests", *FAULTS], "-", delimiter="\t", lineterminator="\n")
        writer.writeheader()
        for (name, compiler), figures in sorted(pinned.items()):
            writer.writerow({"project": name, "compiler": compiler, **figures})


def require_same(expected: Results, got: Results, how: str) -> None:
    if (got.outcomes, got.completed.status) != (expected.outcomes, expected.completed.status):
        raise Failure(f"the tests end with {got.completed.status} {how}, and with {expected.completed.status} in the plain build"
                      f"\nonly {how}: {list(got.outcomes - expected.outcomes)}"
                      f"\nonly in the plain build: {list(expected.outcomes - got.outcomes)}")


def judge_lines(plain: Tree, covered: Tree, expected: Results, excuses: list[Excuse], findings: Path) -> Figures:
    traces = plain.path.with_name("traces")
    truth.put_under_valgrind(plain.path, traces)
    require_same(expected, plain.test(), "under valgrind")
    verdict = truth.judge(plain.path, traces, truth.read_lcov(covered.path, covered.path / "report.info"),
                          truth.read_uncertain(covered.path, covered.path / "report.json"))
    if not verdict.judged:
        raise Failure("valgrind saw no line of the project")
    rows = [(kind, line, reason_for(excuses, kind, line))
            for kind, lines in zip(FAULTS, (verdict.false, verdict.hidden, verdict.absent, verdict.uncertain)) for line in lines]
    findings.parent.mkdir(exist_ok=True)
    findings.write_text("".join(f"{f'excused ({reason}) ' if reason else ''}{kind} {line[0]}:{line[1]}: "
                                f"{truth.text_of(plain.path, line)}\n" for kind, line, reason in rows))
    counts = Counter("excused" if reason else kind for kind, _, reason in rows)
    return {"judged": verdict.judged, **{kind: counts[kind] for kind in (*FAULTS, "excused")}}


def compare_with_gcov(covered: Tree) -> None:
    """gcov reads no journal, no record of deaths and no source, so the report gets none either."""
    deadline = time.monotonic() + SHUTDOWN_SECONDS
    while "; 0 live" not in covered.require("profcc-data recover").output:
        if time.monotonic() > deadline:
            raise Failure("a program that the tests started is still running")
        time.sleep(0.2)
    (covered.path / "profcc-profiles/profcc.deaths").rename(covered.path / "profcc-profiles/set-aside")
    covered.require(f"profcc-data report --only-run --path-map {covered.path}=/nowhere --lcov uncorrected.info")
    report = (covered.path / "uncorrected.info").read_text(errors="replace").replace("SF:/nowhere", f"SF:{covered.path}")
    files = sorted(covered.path.rglob("*.gcda"))
    inlined = {line for file in files for line in gcov_reference.inlined_lines(GCOV_DUMP, file.with_suffix(".gcno"))}
    _, differences = gcov_reference.differences(report, GCOV, files, inlined)
    if differences:
        raise Failure(f"the report differs from gcov's in {len(differences)} places:\n" + "\n".join(differences[:20]))


def steady_counts(tree: Tree) -> dict[truth.Line, int]:
    tree.require("profcc-data clean")
    tree.require(tree.project.threaded)
    tree.require("profcc-data report --lcov threaded.info")
    counts = truth.read_lcov(tree.path, tree.path / "threaded.info")
    return {line: count for line, count in counts.items() if fnmatch(line[0], tree.project.steady)}


def compare_with_atomic(covered: Tree, atomic: Tree) -> str:
    atomic.build()
    ours, expected = steady_counts(covered), steady_counts(atomic)
    different = [f"{line}: {ours.get(line)} for {expected.get(line)}" for line in sorted({*ours, *expected})
                 if ours.get(line) != expected.get(line)]
    if different or not any(expected.values()):
        raise Failure(f"with threads, {len(different)} counts differ from the atomic build's:\n" + "\n".join(different[:20]))
    return f"with threads, {len(ours)} lines have the atomic build's counts, which add up to {sum(ours.values())}"


def measure(name: str, compiler: str, folder: Path, with_peers: bool) -> Figures:
    project = PROJECTS[name]
    plain = Tree(project, compiler, folder / "plain", is_covered=False)
    covered = Tree(project, compiler, folder / "covered", is_covered=True)
    build_ratio = covered.build() / plain.build()
    expected = plain.test()
    require_same(expected, covered.test(), "through profcc")
    observed = covered.test("profcc-data run --clean --")
    require_same(expected, observed, "under run")
    with_tests = "--include ./src --include ./tests" if (covered.path / "Cargo.toml").exists() else ""
    report = covered.require(f"profcc-data report --json --lcov report.info {with_tests}").output
    if not report.startswith("{"):
        raise Failure(f"the report warns:\n{report[:3000]}")
    (covered.path / "report.json").write_text(report)
    counts = truth.read_lcov(covered.path, covered.path / "report.info")
    if not any(counts.values()):
        raise Failure("the report shows no line as run")
    if any(covered.path.rglob("*.gcda")):
        compare_with_gcov(covered)
    figures = {"tests": sum(count for (_, result), count in expected.outcomes.items() if result == project.passed)}
    if project.is_deterministic:
        figures |= judge_lines(plain, covered, expected, read_excuses(name, compiler), FINDINGS / f"{name}-{compiler}.txt")
    print(ROW.format(name, compiler, figures["tests"], figures.pop("judged", "-"), *(figures.get(kind, "-") for kind in FAULTS),
                     figures.pop("excused", "-"), f"{build_ratio:.2f}",
                     f"{observed.completed.seconds / expected.completed.seconds:.2f}"), flush=True)
    if with_peers and project.is_deterministic:
        print(f"  {peers.judge(plain, covered, compiler, folder / 'traces')}", flush=True)
    if project.breakable:
        unjudged = Tree(project, compiler, folder / "broken", is_covered=False)
        unjudged.build()
        print(f"  {selection.check(unjudged, covered, sorted(test for test, _ in expected.outcomes))}", flush=True)
    if project.threaded:
        atomic = Tree(project, compiler, folder / "atomic", is_covered=True, update="atomic")
        print(f"  {compare_with_atomic(covered, atomic)}", flush=True)
    for story in server.check(covered) if name == "memcached" else []:
        print(f"  {story}", flush=True)
    return figures


def compare(figures: Figures, pinned: Figures) -> None:
    if figures.keys() != pinned.keys():
        raise Failure("its figures are not pinned; run scripts/real --pin")
    if figures["tests"] < pinned["tests"] or any(figures.get(kind, 0) > pinned.get(kind, 0) for kind in FAULTS):
        raise Failure(f"{figures} is worse than the pinned {pinned}; the lines are listed in {FINDINGS}")
    if figures != pinned:
        print(f"  That is better than the pinned {pinned}; run scripts/real --pin.")


def enter_own_network() -> None:
    """Others' tests reach for other hosts and take fixed ports, so the script starts again with only a loopback."""
    if os.environ.pop("PROFCC_REAL_IS_APART", None):
        subprocess.run([shutil.which("ip") or "/sbin/ip", "link", "set", "lo", "up"], check=True)
        return
    as_root = ["--map-root-user"] if os.geteuid() != 0 else []
    os.execvpe("unshare", ["unshare", "--net", *as_root, *sys.orig_argv], {**os.environ, "PROFCC_REAL_IS_APART": "1"})


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/real", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(PROJECTS)}; the default is all")
    parser.add_argument("--compiler", choices=COMPILERS, help="use only this one")
    parser.add_argument("--pin", action="store_true", help="make the figures the expected ones")
    parser.add_argument("--peers", action="store_true", help="judge gcovr, llvm-cov and cargo-llvm-cov in the same way")
    parser.add_argument("--keep", action="store_true", help="keep the builds, as a failure does")
    options = parser.parse_args()
    names = options.names or list(PROJECTS)
    if unknown := set(names) - set(PROJECTS):
        parser.error(f"unknown project {', '.join(unknown)}; allowed: {', '.join(PROJECTS)}")
    subprocess.run([ROOT / "scripts/debian-sources", SOURCES, *(PROJECTS[name].package for name in names)], check=True)
    enter_own_network()

    pinned = read_pinned()
    builds = [(name, compiler) for name in names for compiler in COMPILERS if options.compiler in (None, compiler)]
    failed = 0
    print(ROW.format("Project", "Compiler", "Tests", "Judged", "False", "Hidden", "Absent", "Uncertain", "Excused",
                     "Build", "Test"), flush=True)
    for name, compiler in builds:
        folder = Path(tempfile.mkdtemp(prefix=f"{name}-{compiler}-")).resolve()
        try:
            figures = measure(name, compiler, folder, options.peers)
            if options.pin:
                pinned[name, compiler] = figures
                write_pinned(pinned)
            compare(figures, pinned.get((name, compiler), {}))
        except Failure as failure:
            print(f"{name} with {compiler} fails, in {folder}: {failure}", flush=True)
            failed += 1
            continue
        if options.keep:
            print(f"  The builds are in {folder}.")
        else:
            shutil.rmtree(folder)
    print(f"{len(builds) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
