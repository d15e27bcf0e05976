"""The source's dependencies point down, as docs/internals.md says."""

import graphlib
import re

from harness import ROOT

SOURCE = ROOT / "src"
LOW = ["base", "binary", "format"]
DRIVER = ["driver/storage", "driver/command", "driver/target", "driver/plan", "driver/toolchain", "driver"]
TOOL = [*LOW, "os", "journal", *(f"tool/{name}" for name in """system source model output
    read/profraw read/covmap read/gcov read/lcov store store/llvm store/gcov inspect
    death/record death/correct death/observe collect collect/llvm collect/gcov cli""".split())]

# The folders that each folder may include from, beside itself.
BELOW = {
    "base": ["format"], "format": [], "binary": ["base", "format"], "os": ["format", "base"], "journal": ["format", "os"],
    "runtime/process": ["format", "os"], "runtime/unwind": ["format", "os", "runtime/process"],
    "runtime/llvm": ["format", "os", "runtime/process"],
    "runtime/gcov": ["format", "os", "journal", "runtime/process"],
    **{folder: LOW + DRIVER[:index] for index, folder in enumerate(DRIVER)},
    **{folder: TOOL[:index] for index, folder in enumerate(TOOL) if folder.startswith("tool/")},
}


def includes():
    pairs = [(str(path.relative_to(SOURCE)), name) for path in SOURCE.rglob("*.[ch]")
             for name in re.findall(r'^#include "(?!profcc/)(.*)"', path.read_text(), re.M)]
    assert len(pairs) > 400
    return pairs


def folder(name):
    return name.rpartition("/")[0]


def test_each_folder_includes_only_those_below_it():
    assert [(user, used) for user, used in includes()
            if folder(used) not in [folder(user), *BELOW[folder(user)]]] == []


def test_no_files_include_each_other():
    graph = {}
    for user, used in includes():
        graph.setdefault(user[:-2], set()).update({used[:-2]} - {user[:-2]})
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 100


def test_the_verbs_know_no_format():
    assert [(user, used) for user, used in includes()
            if folder(user) == "tool/cli" and re.search("llvm|gcov|profraw|covmap", used)] == []


def test_outputs_are_made_from_the_model_and_json_stays_at_the_edge():
    assert {user for user, used in includes() if used == "base/json.h" and user.startswith(("tool/output", "tool/model"))} == {
        "tool/output/json.h", "tool/output/html.c"}
