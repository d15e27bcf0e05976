"""Breaks lines in turn. Each test that then fails must be one that `who` has selected."""

import random
import re
from fnmatch import fnmatch

import truth
from tree import Failure, Tree

BREAKAGES = [(" == ", " != "), (" != ", " == "), ("if (!", "if ("), ("if(!", "if("), ("++;", "--;"), (" += ", " -= ")]
BROKEN_LINES = 20


def name_each_test(covered: Tree, names: list[str]) -> None:
    covered.require("profcc-data clean")
    for name in names:
        covered.require(f"profcc-data run --name {name} -- ctest --test-dir built -R '^{name}$'")


def break_line(text: str, number: int) -> str:
    lines = text.split("\n")
    for old, new in BREAKAGES:
        if old in lines[number - 1]:
            lines[number - 1] = lines[number - 1].replace(old, new, 1)
            break
    return "\n".join(lines)


def failing_tests(plain: Tree) -> set[str]:
    plain.require("cmake --build built")
    output = plain.run(f"{plain.project.test} --timeout 3").output
    return {match["name"] for match in re.finditer(plain.project.outcomes, output) if match["result"] != plain.project.passed}


def check(plain: Tree, covered: Tree, names: list[str]) -> str:
    counts = truth.read_lcov(covered.path, covered.path / "report.info")
    lines = sorted(line for line, count in counts.items() if count and fnmatch(line[0], covered.project.breakable) and
                   any(old in truth.text_of(covered.path, line) for old, _ in BREAKAGES))
    name_each_test(covered, names)
    selected_in_all = failed_in_all = 0
    for path, number in random.Random(0).sample(lines, BROKEN_LINES):
        text = (plain.path / path).read_text()
        (plain.path / path).write_text(break_line(text, number))
        (covered.path / "broken.diff").write_text(
            plain.run(f"diff -u --label {path} --label {path} {covered.path / path} {path}").output)
        selected = set(covered.require("profcc-data who --diff broken.diff").output.splitlines()) & set(names)
        failed = failing_tests(plain)
        (plain.path / path).write_text(text)
        if failed - selected:
            raise Failure(f"with {path}:{number} broken, {sorted(failed - selected)} fail and were not selected")
        selected_in_all += len(selected)
        failed_in_all += len(failed)
    plain.require("cmake --build built")
    return (f"{BROKEN_LINES} broken lines made tests fail {failed_in_all} times, and each had been selected; "
            f"{100 * selected_in_all / (BROKEN_LINES * len(names)):.0f}% of the suite was")
