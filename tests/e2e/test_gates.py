"""What a merge request is held to: diffs, thresholds and profcc.yaml."""

import re

import pytest

from harness import BOTH, KILLED, NEWEST, need
from shop import MAIN, PRICE, build_shop, run_shop

HUNK = "@@ -3,1 +3,4 @@\n     if (amount > 100)\n+        return amount * 8;\n+    if (amount < 0) {\n+        amount = 0;\n"
DIFF = "diff --git a/lib/price.c b/lib/price.c\n--- a/lib/price.c\n+++ b/lib/price.c\n" + HUNK


def git(here, *arguments):
    return here.run(need("git"), "-c user.name=t -c user.email=t@example.com", *arguments).stdout


def commit(here):
    git(here, "init -q")
    git(here, "add -A")
    git(here, "commit -qm start")


def changed(here, *arguments, **options):
    """By file: how many changed lines ran, how many there are, and the ranges that did not run."""
    return {file["path"]: (file["lines"]["covered"], file["lines"]["total"], file["missed_lines"])
            for file in here.data_json("report --root .", *arguments, **options)["files"]}


@pytest.mark.parametrize("compiler", BOTH)
def test_a_diff_narrows_the_report_and_its_threshold(here, compiler):
    run_shop(here.use(compiler))
    for text in DIFF, DIFF.replace("\n", "\r\n"), "\ufeff" + DIFF, "--- old/price.c\t2026\n+++ lib/price.c\t2026\n" + HUNK:
        assert changed(here, "--diff", here.write("d", text)) == {"lib/price.c": (2, 3, [[6, 6]])}
    assert list(changed(here, "--diff -", input=DIFF)) == ["lib/price.c"]
    here.data("report --diff d --fail-under 66")
    assert "line coverage is under 67%" in here.data("report --diff d --fail-under 67", status=2, quiet=False).stderr


@pytest.mark.parametrize("setting", ["diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.interHunkContext=9",
                                     "color.ui=always", "diff.relative=true", "core.quotePath=false"])
def test_a_project_in_a_subfolder_with_a_renamed_file(here, setting):
    name = 'lib/né "w".c'
    here.write("project/old.c", PRICE.replace("amount = 0;", "amount = 1;").replace("* 10", "* 11"))
    here.write("project/main.c", MAIN)
    here.write("project/picture", b"\0\1")
    commit(here)
    git(here, "config", setting.split("="))
    (here / "project/old.c").unlink()
    here.write("project/picture", b"\0\2")
    run_shop(here, "project", name)
    git(here, "add -A project/lib project/old.c project/picture")
    expected = {name: (1, 2, [[6, 6]])}
    assert changed(here, "--diff-base HEAD", cwd=here / "project") == expected
    if not setting.startswith("color"):
        assert changed(here, "--diff -", input=git(here, "diff --binary HEAD"), cwd=here / "project") == expected


def test_the_base_is_where_the_branch_left_and_new_files_count(here):
    here.write("main.c", MAIN)
    commit(here)
    git(here, "branch base")
    git(here, "checkout -q base")
    here.write("main.c", MAIN.replace("price(atoi", "price(-atoi"))
    git(here, "commit -qam other")
    git(here, "checkout -q -")
    run_shop(here)
    assert list(changed(here, "--diff-base base")) == ["lib/price.c"]
    assert "git knows no commit" in here.data_refused("report --diff-base nothing")
    assert "git knows no commit" in here.data_refused("report --diff-base=--output=x") and not (here / "x").exists()


def test_a_change_without_code_passes_and_a_source_without_data_does_not(here):
    run_shop(here)
    here.write("README", "text\n")
    here.write("new.c", "int f(void) { return 1; }\n")
    words = "--- a/README\n+++ b/README\n@@ -0,0 +1 @@\n+text\n--- a/lib/price.c\n+++ b/lib/price.c\n@@ -10,0 +11 @@\n+\n"
    for text in words, "":
        assert "changes no line of code" in here.data("report --diff - --fail-under 100", input=text).stdout
    unknown = words + "--- /dev/null\n+++ b/new.c\n@@ -0,0 +1 @@\n+int f(void) { return 1; }\n"
    refused = here.data("report --diff - --fail-under 1", input=unknown, status=2, quiet=False)
    assert "no data has new.c" in refused.stderr and "100" not in refused.stdout
    assert here.data_json("report --diff - --root .", input=unknown)["diff"]["unreported"] == ["new.c"]
    here.data("report --diff - --fail-under 100 --exclude new.c", input=unknown)


@pytest.mark.parametrize("line_end", ["\r", "  \n"])
def test_a_diff_that_an_editor_has_saved_still_gates(here, line_end):
    run_shop(here)
    here.write("clean", DIFF)
    here.write("saved", DIFF.replace("\n", line_end).encode())
    clean, saved = (here.data("report --fail-under 100 --diff", name, status=2, quiet=False).stdout
                    for name in ("clean", "saved"))
    assert "lib/price.c" in clean and saved == clean


@pytest.mark.parametrize("text, place", [("some words\n", "d:"), (DIFF[:-22], "d:"), (DIFF.replace("+3,4", "+x"), "d:4"),
                                         (DIFF.replace("+3,4", "+0,4"), "d:4")])
def test_a_bad_diff_is_an_error(here, text, place):
    run_shop(here)
    here.write("d", text)
    assert f"error: {place}" in here.data_refused("report --diff d")


@pytest.mark.parametrize("compiler", BOTH)
def test_missing_functions_and_each_threshold(here, compiler):
    run_shop(here.use(compiler))
    rows = here.data("report --missing --functions").stdout.splitlines()
    assert re.search(r" 6-8, 13-15$" if compiler == NEWEST else r" 6-7, 12-14$",
                     next(row for row in rows if row.startswith("lib/price.c")))
    price = here.data_json("report --functions")["files"][0]
    assert [(item["name"], item["calls"]) for item in price["function_list"]] == [("price", 3), ("refund", 0)]
    for option, passes, fails, words in [("functions", 66, 67, "function coverage"), ("branches", 83, 84, "branch coverage"),
                                         ("file", 45, 60, "line coverage of lib/price.c")]:
        here.data(f"report --fail-under-{option} {passes}")
        assert words in here.data(f"report --fail-under-{option} {fails}", status=2, quiet=False).stderr


def test_functions_are_demangled(here):
    here.cxx("-fprofile-continuous", here.write("a.cpp", "namespace n { int f(char) { return 0; } }\nint main() { n::f(1); }\n"))
    here.run("./a.out")
    assert "n::f(char)" in here.data("report --functions").stdout


def test_the_configuration_states_options_once(here):
    build_shop(here)
    here.write("profcc.yaml", "\ufeffversion: 1\r\nreport:\r\n  exclude: [main.c]\r\n  fail-under: 90\r\n  lcov: out.info\r\n"
               "run:\r\n  output: kept\r\n  clean: true\r\n")
    for _ in range(2):
        here.data("run ./shop 1", status=KILLED)
    assert all(path.parent == here / "kept" for path in here.files())
    assert "main.c  " not in here.data("report", status=2, quiet=False).stdout
    assert "FNDA:1,price" in (here / "out.info").read_text()
    here.data("report --fail-under 10")
    assert "main.c  " in here.data("report --no-config").stdout
    here.data("report --config", here.write("other", "version: 1\n"))


@pytest.mark.parametrize("text, words", [
    ("version: 1\nreport:\n  json: true\n  exclud: x\n", "profcc.yaml:4: "), ("report: {}\n", "version"),
    ("version: 2\n", "profcc.yaml:1: "), ("version: 1\nreport:\n  fail-under: most\n", "profcc.yaml:3: "),
    ("version: 1\nrun:\n  clean: perhaps\n", "profcc.yaml:3: "), ("version: 1\nreport: [\n", "profcc.yaml:3: ")])
def test_a_fault_in_the_configuration_has_its_line(here, text, words):
    here.write("profcc.yaml", text)
    assert words in here.data_refused("report")
