"""The option table, against the compilers' own lists of their options."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import GCCS, NEWEST, ROOT, beside, need

# After these a compiler prints something and reads no further, or reads its words in another way.
IMMEDIATE = re.compile(r"-?[-/](help|\?|version|print-|dump|autocomplete|completion|target-help|config|driver-mode|"
                       r"rsp-quoting|link|-$|cc1|Wfatal-errors|Werror|gen-reproducer|ccc-print|no-default-config)", re.I)
MARKS = 3
# The first two take a value with gcc alone. The value of the others is an input, which clang complains of too.
EXCEPTIONS = {"-entry", "R", "Tc", "Tp"}


def listed_by_clang(here, driver):
    """The help leaves out the options that have no text, so the names come from the driver's library too."""
    names = set(re.findall(r"^  ([-/][\w+=:-]+)", here.run(driver, "-help").stdout, re.M))
    library = re.search(r"=> (\S*libclang-cpp\S*)", here.run("ldd", driver).stdout)[1]
    names |= {name.decode() for name in re.findall(rb"\0(--?[A-Za-z][\w+=-]{0,50})(?=\0)", Path(library).read_bytes())}
    # Those that start with -X may take something joined to the name, and the next word as well.
    return sorted(name + "x" * name.endswith(("=", "_")) for name in names
                  if re.match(r"-X|[-/][^=]*$", name) and not IMMEDIATE.match(name))


def values_for_clang(here, driver):
    """How many words each option takes. clang complains of each missing file that it takes for an input."""
    # -x names the language of all that follows, and the names of warnings are in the library for flang.
    names = [name for name in listed_by_clang(here, driver) if not re.match("-x|-W[a-z]{2}", name)]
    marks = [[f"mark{index}_{mark}.c" for mark in range(MARKS + 1)] for index in range(len(names))]
    line = [word for name, words in zip(names, marks) for word in (name, *words)]
    errors = here.run(driver, "-###", line, status=None, quiet=False).stderr
    inputs = set(re.findall(r"no such file or directory: '(mark\d+_\d.c)'", errors))
    assert all(words[-1] in inputs for words in marks), errors[-2000:]
    unknown = set(re.findall(r"(?:unknown argument[a-z -]*:?|unsupported option) '(.*?)'", errors))
    return {name: len(set(words) - inputs) for name, words in zip(names, marks) if name not in unknown}


def values_for_gcc(here, driver):
    names = {line.split()[0] for line in here.run(driver, "--completion=-").stdout.splitlines()}
    # gcc lists -Wx and -fx once more as --warn-x and --x.
    names = {name for name in names if not re.match(r"-W|--warn-|--machine|--param[= ]", name) and "=" not in name[:-1]
             and f"-f{name[2:]}" not in names and not IMMEDIATE.match(name) and not name.startswith("-fno-")}
    taken = {}
    for name in sorted(names):
        errors = subprocess.run([*driver, "-###", name], cwd=here.path, capture_output=True, text=True).stderr
        takes_one = "missing" in errors and "missing" not in subprocess.run(
            [*driver, "-###", name, "c"], cwd=here.path, capture_output=True, text=True).stderr
        if "unrecognized command-line option" not in errors:
            taken[name] = int(takes_one)
    return taken


def values_for_profcc(here, driver, name):
    """The word after the option's values is -c, and stops the link."""
    for values in range(MARKS + 1):
        line = ["a.c", name, *["x"] * values, "-c"]
        if not here.json(driver, "--dry-run --json", line, quiet=False)["links"]:
            return values
    return None


def takers_in_table(syntax):
    table = re.search(syntax + r"_options\[\] = {(.*?)};", (ROOT / "src/driver/command/options.c").read_text(), re.S)[1]
    return {name for name, forms in re.findall(r'{"(.*?)", (.*?),', table)
            if re.search("SEPARATE|EITHER|LONG|TWO|THREE", forms)}


@pytest.mark.parametrize("compiler", [NEWEST, "clang-cl", GCCS[-1]])
def test_options_take_as_many_words_as_they_do_for_the_compiler(here, compiler):
    driver = [beside(NEWEST, "clang-cl") if compiler == "clang-cl" else need(compiler)]
    theirs = (values_for_clang if "clang" in compiler else values_for_gcc)(here, driver)
    assert len(theirs) > 400 and 20 < sum(map(bool, theirs.values())) < 300 and max(theirs.values()) <= MARKS
    ours = {name: values_for_profcc(here, driver, name) for name, values in theirs.items() if values}
    assert {name: theirs[name] for name in ours if ours[name] != theirs[name]} == {}
    takers = takers_in_table("cl" if compiler == "clang-cl" else "gnu")
    assert [name for name, values in theirs.items() if not values and name[1:] in takers - EXCEPTIONS] == []
