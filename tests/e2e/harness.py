"""What every end-to-end test uses: real compilers, a scratch folder, and exact counts."""

import contextlib
import fcntl
import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"
BUILD = Path(os.environ.get("PROFCC_TEST_BUILD", ROOT / "build" / "test"))
PROFCC = BUILD / "src" / "profcc"
DATA = BUILD / "src" / "profcc-data"

# Another compiler joins by its path, as in PROFCC_TEST_CLANGS=/opt/llvm/bin/clang.
CLANGS = os.environ.get("PROFCC_TEST_CLANGS", "clang-14 clang-19 clang-22").split()
NEWEST = CLANGS[-1]
GCCS = os.environ.get("PROFCC_TEST_GCCS", "gcc-11 gcc-12").split()
GCC = GCCS[-1]
BOTH = [NEWEST, GCC]

# Debian's, and not one of rustup's that comes first on PATH.
RUSTC = os.environ.get("PROFCC_TEST_RUSTC", "/usr/bin/rustc")
CARGO = str(Path(RUSTC).with_name("cargo"))
TOOLS = ROOT / "build" / "tools"  # from scripts/unpack-tools
NEWEST_GCC = TOOLS / "gcc/bin/x86_64-conda-linux-gnu-gcc"

CONTINUOUS = "-fprofile-continuous"
KILLED = -9
TERMINATED, FAULTED = 42, 5  # as Wine reports windows_steps.c's deaths
DEATHS = {"kill": KILLED, "segv": -11, "abort": -6, "_exit": 0, "exit": 0}

# Wine's own words: on a fault, and when any program exits while a thread is still starting, which
# may cut the line short.
WINE_NOISE = re.compile(r"^wine: Unhandled .*\n|wine client error:[0-9a-f]+: "
                        r"(sendmsg: (Socket operation on non-socket|Bad file descriptor)\n)*")


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"missing: {what}")
    pytest.skip(f"missing: {what}")


def need(program):
    return shutil.which(str(program)) or missing(program)


def need_file(path):
    return str(path) if Path(path).exists() else missing(path)


def beside(compiler, tool):
    """A tool of the same version as a compiler: llvm-cov-19 for clang-19, gcov-11 for gcc-11."""
    path = Path(compiler)
    family = "clang" if "clang" in path.name else "gcc"
    return need(path.with_name(path.name.replace(family, tool)))


def major(compiler):
    return int(subprocess.check_output([need(compiler), "-dumpversion"], text=True).split(".")[0])


def since(version):
    """The clangs that have a feature. One whose name has no version is taken to have it."""
    return [clang for clang in CLANGS if int((re.findall(r"\d+", clang) or [99])[-1]) >= version]


def words(*items):
    """Strings are split at spaces; paths and the items of lists stay whole."""
    result = []
    for item in items:
        if isinstance(item, str):
            result += item.split()
        else:
            result += [str(word) for word in item] if isinstance(item, list) else [str(item)]
    return result


class Folder:
    """A test's own folder, in which its commands run."""

    def __init__(self, path, environment):
        self.path = path
        self.environment = environment
        self.compiler = NEWEST
        self.started = []

    def __truediv__(self, name):
        return self.path / name

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def write(self, name, content):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def files(self, pattern="*.profraw"):
        return sorted(self.path.rglob(pattern))

    def variables(self, extra):
        merged = {**self.environment, **(extra or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def run(self, *command, status=0, quiet=True, env=None, **options):
        options.setdefault("cwd", self.path)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run(words(*command), env=self.variables(env), capture_output=True,
                                text=True, errors="replace", timeout=300, **options)
        story = f"{' '.join(words(*command))[:2000]}\n{result.stdout[-3000:]}\n{result.stderr[-3000:]}"
        assert status is None or result.returncode == status, story
        assert not quiet or WINE_NOISE.sub("", result.stderr) == "", story
        return result

    def start(self, *command, env=None, **options):
        process = subprocess.Popen(words(*command), cwd=self.path, env=self.variables(env), text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.started.append(process)
        return process

    def start_ready(self, *command, env=None):
        process = self.start(*command, env=env)
        assert process.stdout.readline().strip() == "ready"
        return process

    def profcc(self, *arguments, **options):
        return self.run(PROFCC, *arguments, **options)

    def refused(self, *arguments, **options):
        return self.profcc(*arguments, status=1, quiet=False, **options).stderr

    def json(self, *arguments, **options):
        return json.loads(self.profcc(*arguments, **options).stdout)

    def dry_run(self, *arguments, **options):
        """The arguments that the compiler would get."""
        return self.json([need(self.compiler)], "--dry-run --json", *arguments, **options)["command"][1:]

    def use(self, compiler):
        self.compiler = compiler
        return self

    def cc(self, *arguments, **options):
        return self.profcc([need(self.compiler)], "-Werror", *arguments, **options)

    def cxx(self, *arguments, **options):
        name = "clang++" if "clang" in Path(self.compiler).name else "g++"
        return self.profcc([beside(self.compiler, name)], "-Werror", *arguments, **options)

    def steps(self, *flags, output="steps"):
        self.cc("-D_GNU_SOURCE -I", ROOT / "include", PROGRAMS / "steps.c", *flags, "-o", output)

    def library(self, name, *flags):
        self.cc(f"-fPIC -shared -Dlibrary_counted={name}", PROGRAMS / "library.c", *flags,
                f"-o lib{name}.so")

    def merge(self, files=None, output="merged.profdata", options=""):
        files = self.files() if files is None else files
        assert files, "no profile was written"
        self.run([beside(self.compiler, "llvm-profdata")], "merge", options, files, "-o", output)
        return output

    def show(self, options, files=None, merge_options=""):
        return self.run([beside(self.compiler, "llvm-profdata")], "show", options,
                        self.merge(files, options=merge_options)).stdout

    def counters(self, files=None):
        """Each function's counters, as the compiler's own llvm-profdata reads them."""
        text = (self / self.merge(files, "merged.txt", "--text")).read_text()
        result = {}
        for block in text.split("\n\n"):
            lines = block.splitlines()
            if "# Func Hash:" in lines:
                name = lines[lines.index("# Func Hash:") - 1].replace(";", ":").split(":")[-1]
                start = lines.index("# Counter Values:")
                values = lines[start + 1:start + 1 + int(lines[start - 1])]
                result[name] = [int(value) for value in values]
        return result

    def gcov(self, files=None):
        """Each source's entry, as the compiler's own gcov reads it from the .gcda files as they are."""
        files = self.files("*.gcda") if files is None else files
        assert files, "no .gcda was written"
        output = self.run([beside(self.compiler, "gcov")], "-j -t -b", files).stdout
        return [source for line in output.splitlines() for source in json.loads(line)["files"]]

    def gcov_count(self, function="counted", files=None):
        counts = [item["execution_count"] for source in self.gcov(files) for item in source["functions"]
                  if item["name"] == function]
        assert counts, f"no function {function}"
        return sum(counts)

    def count(self, function="counted", files=None):
        """How often a function was called, by the compiler's own tools. Journals are recovered first."""
        if "clang" in Path(self.compiler).name:
            return self.counters(files)[function][0]
        self.data("recover")
        return self.gcov_count(function, files)

    def journals(self):
        return self.files("*.journal")

    def await_unlocking(self):
        """Wine's server frees a process's locks some milliseconds after the process has gone."""
        for path in self.journals() + self.files():
            with path.open("r+b") as file:
                fcntl.lockf(file, fcntl.LOCK_EX)

    def data(self, *arguments, **options):
        if "WINEPREFIX" in self.environment and all(process.poll() is not None for process in self.started):
            self.await_unlocking()
        return self.run(DATA, *arguments, **options)

    def data_json(self, verb, *arguments, **options):
        return json.loads(self.data(verb, "--json", *arguments, **options).stdout)

    def data_refused(self, *arguments, **options):
        return self.data(*arguments, status=1, quiet=False, **options).stderr

    def reported(self, *arguments, **options):
        """What profcc-data's LCOV has: counts by function name, and by (file name, line)."""
        self.data("report --lcov report.info", *arguments, **options)
        counts = {}
        for line in (self / "report.info").read_text().splitlines():
            kind, _, fields = line.partition(":")
            first, _, second = fields.partition(",")
            if kind == "SF":
                name = Path(fields).name
            elif kind == "FNDA":
                counts[second] = counts.get(second, 0) + int(first)
            elif kind == "DA":
                counts[name, int(first)] = int(second)
        return counts

    def sources(self, *arguments, **options):
        """The report as read_lcov gives it, with paths from this folder."""
        found = read_lcov(self.data("report --lcov -", *arguments, **options).stdout)
        return {os.path.relpath(path, self.path): source for path, source in found.items()}

    def values(self, option, function, **options):
        """The values that have a count, by name; "" stands for targets that are not known."""
        totals = {}
        shown = self.show(f"{option} --function={function}", **options)
        for name, count in re.findall(r"\[\s*\d+,\s*(\S*),\s*(\d+) \]", shown):
            totals[name] = totals.get(name, 0) + int(count)
        return {name: count for name, count in totals.items() if count}

    def llvm_cov(self, verb, binary, *options):
        return self.run([beside(self.compiler, "llvm-cov")], verb, binary, "-instr-profile",
                        self.merge(), *options).stdout

    def coverage(self, binary):
        return json.loads(self.llvm_cov("export", binary))["data"][0]


def read_lcov(text):
    """By each source's name: its lines' counts, its functions' counts, and the counts of each line's branches."""
    sources = {}
    for line in text.splitlines():
        kind, _, rest = line.partition(":")
        fields = rest.split(",")
        if kind == "SF":
            source = sources.setdefault(rest, SimpleNamespace(lines={}, functions={}, branches={}))
        elif kind == "DA":
            source.lines[int(fields[0])] = int(fields[1])
        elif kind == "FNDA":
            source.functions[rest.partition(",")[2]] = int(fields[0])
        elif kind == "BRDA":
            source.branches.setdefault(int(fields[0]), []).append(int(fields[3].replace("-", "0")))
    return sources


def end_input(process):
    process.stdin.close()
    process.stdin = None  # or communicate() would flush it


def release(processes):
    """Ends the "hold" step of each process, and gives their statuses."""
    for process in processes:
        end_input(process)
    return [process.wait() for process in processes]


def named(pattern, **more):
    return {"LLVM_PROFILE_FILE": pattern, **more}


def on_terminal(here, *command, env=None):
    """What a command writes to a terminal."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(words(*command), cwd=here.path, env=here.variables({"TERM": "xterm", **(env or {})}),
                               stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs)
    os.close(theirs)
    output = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 65536):
            output += chunk
    os.close(ours)
    assert process.wait() == 0, output
    return output.decode()
