"""The cost of code that never ran, and of selecting tests."""

import shutil
from pathlib import Path

from bench_report import compile_units, write_unit
from measure import CLANG, DATA, GCC, HERE, PROFCC, cpu_seconds, paired, run, target

CONTINUOUS = "-fprofile-continuous"
UNITS = 1000


def build_tree(compiler: str, folder: str) -> list[str]:
    objects = compile_units([PROFCC, compiler, CONTINUOUS], folder, UNITS, 10)
    run(PROFCC, compiler, CONTINUOUS, str(HERE / "forks.c"), *objects, "-o", f"{folder}/app")
    return objects


def never_run() -> None:
    """A tree in which each object is in a program that ran. It is copied to make 10,000 objects, and ten times that."""
    for compiler in CLANG, GCC:
        build_tree(compiler, compiler)
        run("env", f"LLVM_PROFILE_FILE={compiler}/%m.profraw", f"{compiler}/app")
        for copies in 10, 100:
            for copy in range(copies):
                Path(f"{compiler}-{copies}").mkdir(exist_ok=True)
                run("cp", "-a", compiler, f"{compiler}-{copies}/{copy}")
        report = [DATA, "report", f"{compiler}-10"]
        times = paired({"all": report, "only": [*report, "--only-run"], "large": [DATA, "report", f"{compiler}-100"]}, 3,
                       clock=cpu_seconds)
        target(f"{compiler}, {times['all']:.2f} s, to --only-run", times["all"] / times["only"], 1.3)
        target(f"{compiler}, growth at ten times the size", times["large"] / times["all"], 12)
        shutil.rmtree(f"{compiler}-100")


def selecting() -> None:
    """who --diff-base for 1,000 named runs of a project of 1,000 files. Each run enters one file."""
    for compiler in CLANG, GCC:
        folder = Path(compiler).resolve()
        objects = compile_units([PROFCC, compiler, CONTINUOUS], compiler, UNITS, 1)
        names = [f"f{unit}_0" for unit in range(UNITS)]
        (folder / "main.c").write_text(
            f"int atoi(const char *), {'(int), '.join(names)}(int);\nint (*table[])(int) = {{{', '.join(names)}}};\n"
            "int main(int count, char **words) { return table[atoi(words[1])](0); }\n")
        run(PROFCC, compiler, CONTINUOUS, f"{folder}/main.c", *objects, "-o", f"{folder}/app")
        inside = ["env", "-C", str(folder)]
        (folder / ".gitignore").write_text("*\n!*.c\n")
        for command in "init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm all":
            run(*inside, "git", *command.split())
        for unit in range(UNITS):
            run(*inside, DATA, "run", "--auto-name", "--no-trace", "./app", str(unit))
        source = Path(write_unit(f"{compiler}/7.c", 1))
        source.write_text(source.read_text().replace("return x;", "return -x;"))
        who = [*inside, DATA, "who", "--diff-base=HEAD"]
        assert run(*who) == "./app 7\n"
        target(f"seconds, {compiler}", paired({"who": who}, 3)["who"], 1)
        print(f"- disk: {run('du', '-sm', str(folder / 'profcc-profiles')).split()[0]} MiB")
        shutil.rmtree(folder)


BENCHMARKS = [never_run, selecting]
