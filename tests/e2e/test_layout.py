"""The source's dependencies point down, as docs/architecture.md says."""

import graphlib
import re

from harness import ROOT

SOURCE = ROOT / "src"
LOW = ["base", "binary", "format"]
DRIVER = ["driver/storage", "driver/command", "driver/target", "driver/plan", "driver/toolchain", "driver"]
TOOL = [*LOW, "os", "journal", "tool/system", "tool/model", "tool/output", "tool/data"]

# The folders that each folder may include from, beside itself.
BELOW = {
    "base": ["format"], "format": [], "binary": ["base", "format"], "os": ["format", "base"], "journal": ["format", "os"],
    "runtime/process": ["format", "os"], "runtime/llvm": ["format", "os", "runtime/process"],
    "runtime/gcov": ["format", "os", "journal", "runtime/process"],
    **{folder: LOW + DRIVER[:index] for index, folder in enumerate(DRIVER)},
    **{folder: TOOL[:index] for index, folder in enumerate(TOOL) if folder.startswith("tool/")},
    "tool/llvm": TOOL, "tool/gcov": TOOL, "tool/trace": TOOL,
    "tool/verbs": [*TOOL, "tool/llvm", "tool/gcov", "tool/trace", "tool"],
    "tool": [*LOW, "tool/verbs"],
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


def test_only_one_file_of_the_verbs_names_the_formats():
    assert {user for user, used in includes()
            if folder(user) == "tool/verbs" and folder(used) in ("tool/llvm", "tool/gcov")} == {"tool/verbs/data.c"}
