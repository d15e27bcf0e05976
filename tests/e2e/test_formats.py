"""Cobertura, SonarQube and LCOV output, against their real consumers and the rules of those that we cannot install."""

import json
import random
import re
import time
from xml.etree import ElementTree

import pytest

from generator import DRIVER, Program
from harness import BOTH, CONTINUOUS, TOOLS, need, need_file, read_lcov
from shop import ODD, run_shop

ALL = "report --lcov r.info --cobertura r.xml --sonar sonar.xml --html pages"
RATES = {"line-rate", "branch-rate", "complexity"}
REQUIRED = {"coverage": RATES | {"lines-covered", "lines-valid", "branches-covered", "branches-valid", "version", "timestamp"},
            "package": RATES | {"name"}, "class": RATES | {"name", "filename"}, "method": RATES | {"name", "signature"},
            "line": {"number", "hits"}}


def taken(counts):
    return sum(map(bool, counts)), len(counts)


def read_cobertura(path):
    """Holds the file to the rules of its DTD, Jenkins, GitLab and Codecov. Gives each line's hits and branches."""
    root = ElementTree.parse(path).getroot()
    assert all(REQUIRED.get(element.tag, set()) <= set(element.attrib) for element in root.iter())
    assert "name" not in root.attrib and abs(int(root.get("timestamp")) - time.time()) < 3600
    assert len(root.findall("sources/source")) == 1
    files = {}
    for item in root.findall("packages/package/classes/class"):
        methods = [(method.get("name"), method.get("signature")) for method in item.findall("methods/method")]
        assert [child.tag for child in item] == ["methods", "lines"] and len(set(methods)) == len(methods)
        assert item.get("filename") not in files
        lines = files[item.get("filename")] = {}
        for line in item.findall("lines/line"):
            shown = re.fullmatch(r"\d+% \((\d+)/(\d+)\)",
                                 line.get("condition-coverage")) if line.get("branch") == "true" else None
            lines[int(line.get("number"))] = int(line.get("hits")), tuple(map(int, shown.groups())) if shown else (0, 0)
    return root, files


def read_sonar(path):
    root = ElementTree.parse(path).getroot()
    assert root.attrib == {"version": "1"} and {element.tag for element in root.iter()} <= {"coverage", "file", "lineToCover"}
    files = {}
    for file in root:
        lines = files[file.get("path")] = {
            int(line.get("lineNumber")): ({"true": True, "false": False}[line.get("covered")],
                                          (int(line.get("coveredBranches", 0)), int(line.get("branchesToCover", 0))))
            for line in file}
        assert len(lines) == len(file) and min(lines) > 0
    return files


def assert_lcov_2_rules(text):
    assert set(re.findall(r"^\w+", text, re.M)) <= set("TN SF FN FNDA FNF FNH BRDA BRF BRH DA LF LH end_of_record".split())
    for section in text.split("end_of_record\n")[:-1]:
        source, = read_lcov(section).values()
        for line, counts in source.branches.items():
            assert bool(source.lines[line]) == any(counts), (line, section)
        for line, name in re.findall(r"^FN:(\d+),(.*)", section, re.M):
            assert bool(source.functions[name]) == bool(source.lines[int(line)]), (name, section)


@pytest.mark.parametrize("compiler", BOTH)
def test_all_outputs_agree(here, compiler):
    run_shop(here.use(compiler), price=ODD)
    summary = here.data_json(ALL, "--root .")
    lcov = read_lcov((here / "r.info").read_text())
    lines = {path: {number: (count, taken(source.branches.get(number, []))) for number, count in source.lines.items()}
             for path, source in lcov.items()}
    root, cobertura = read_cobertura(here / "r.xml")
    assert sorted(lines) == [ODD, "main.c"] and (lines[ODD][3], lines[ODD][5]) == ((3, (2, 2)), (2, (1, 2)))
    assert cobertura == lines and root.findtext("sources/source") == str(here.path)
    assert read_sonar(here / "sonar.xml") == {
        path: {number: (count > 0, ways) for number, (count, ways) in source.items()} for path, source in lines.items()}
    index = (here / "pages/index.html").read_text()
    for kind in "lines", "branches":
        total = summary["total"][kind]
        assert (int(root.get(f"{kind}-covered")), int(root.get(f"{kind}-valid"))) == (total["covered"], total["total"])
        assert f"{total['covered']}/{total['total']}</dd>" in index
    for file in summary["files"]:
        assert taken(lcov[file["path"]].lines.values()) == (file["lines"]["covered"], file["lines"]["total"])


@pytest.mark.parametrize("compiler", BOTH)
def test_the_real_consumers_read_them(here, compiler):
    run_shop(here.use(compiler))
    total = here.data_json(ALL)["total"]
    counted = here.run(need("lcov"), "--summary r.info --rc lcov_branch_coverage=1", quiet=False)
    for kind in "lines", "functions", "branches":
        assert f"({total[kind]['covered']} of {total[kind]['total']} {kind})" in counted.stdout + counted.stderr
    here.run(need("genhtml"), "-q --branch-coverage r.info -o theirs")
    read = json.loads(here.run(need_file(TOOLS / "conda/bin/gcovr"), "--cobertura-add-tracefile r.xml --json-summary",
                               quiet=False).stdout)
    assert [read[f"{kind}_{part}"] for kind in ("line", "branch") for part in ("covered", "total")] == [
        total[kind][part] for kind in ("lines", "branches") for part in ("covered", "total")]

    here.run("git init -q")
    here.run("git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m start")
    here.run("git add main.c lib")
    for report in "r.xml", "r.info":
        here.run(need("diff-cover"), report, "--compare-branch HEAD --json-report diff.json")
        found = json.loads((here / "diff.json").read_text())
        assert (found["total_num_lines"], found["total_num_violations"]) == (
            total["lines"]["total"], total["lines"]["total"] - total["lines"]["covered"])


def test_large_counts_overloads_and_lines_past_the_end(here):
    here.write("a\x01.cpp", "one\ntwo\nthree")
    here.write("in.info", "SF:a\x01.cpp\nFN:1,_ZN1AC1Ev\nFN:2,_ZN1AC2Ev\nFN:3,_Z1fi\nFNDA:1,_ZN1AC1Ev\nFNDA:1,_ZN1AC2Ev\n"
               "FNDA:0,_Z1fi\nDA:1,5000000000\nDA:2,1\nDA:3,0\nDA:4,1\nend_of_record\n")
    here.data(ALL, "in.info", quiet=False)
    (lines,), (sonar,) = read_cobertura(here / "r.xml")[1].values(), read_sonar(here / "sonar.xml").values()
    assert lines[1][0] == 2147483647 and sorted(sonar) == [1, 2, 3]
    assert "DA:1,5000000000\n" in (here / "r.info").read_text()


def test_root_makes_every_path_relative(here):
    run_shop(here, "sub")
    here.data(ALL)
    assert sorted(read_lcov((here / "r.info").read_text())) == [str(here / "sub/lib/price.c"), str(here / "sub/main.c")]
    assert sorted(read_sonar(here / "sonar.xml")) == ["sub/lib/price.c", "sub/main.c"]
    summary = here.data_json(ALL, "--root sub")
    assert ([file["path"] for file in summary["files"]] == sorted(read_cobertura(here / "r.xml")[1])
            == sorted(read_lcov((here / "r.info").read_text())) == ["lib/price.c", "main.c"])
    assert "--root needs a folder" in here.data_refused("report --root nowhere")


@pytest.mark.parametrize("compiler, flag", [*((compiler, CONTINUOUS) for compiler in BOTH), (BOTH[0], "--coverage")])
def test_lcov_is_consistent_after_kills(here, compiler, flag):
    here.run("cc -c", here.write("driver.c", DRIVER))
    for seed in range(3):
        here.use(compiler).cc(flag, "-w", here.write("program.c", Program(seed).source()), "driver.o -o program")
        for step in random.Random(seed).choices(range(1, 12), k=5):
            here.data("clean", status=None, quiet=False)
            here.run("./program", str(step), status=None)
            assert_lcov_2_rules(here.data("report --lcov -").stdout)


def test_a_file_that_cannot_be_written_is_an_error(here):
    run_shop(here)
    for option in "--cobertura", "--sonar", "--html":
        assert "main.c/out" in here.data_refused("report", option, "main.c/out")
