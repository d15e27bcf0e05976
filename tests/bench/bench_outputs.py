"""The cost of each form of report, beside gcovr and genhtml."""

from pathlib import Path

from bench_report import gcc_project
from measure import DATA, ROOT, Command, heading, paired, row, run, target

GCOVR = [str(ROOT / "build/tools/conda/bin/gcovr"), "-j2", "--gcov-executable=gcov-12", "--filter=/"]
FORMS: dict[str, tuple[Command, Command]] = {
    "table": ([], []),
    "LCOV": (["--lcov=ours.info"], ["--lcov=theirs.info"]),
    "Cobertura": (["--cobertura=ours.xml"], ["--cobertura=theirs.xml"]),
    "SonarQube": (["--sonar=ours.xml"], ["--sonarqube=theirs.xml"]),
    "HTML": (["--html=ours"], ["--html-details=theirs/"])}


def outputs() -> None:
    """Wall time for a gcc project of 1,000 files, and its growth at ten times the size."""
    small, large = gcc_project(1000), gcc_project(10_000)
    for form, (ours, theirs) in FORMS.items():
        times = paired({"ours": [DATA, "report", small, *ours], "large": [DATA, "report", large, *ours],
                        "gcovr": ["sh", "-c", '"$@" 2> gcovr.log', "sh", *GCOVR, small, *theirs]}, 1)
        target(f"{form}, {times['ours']:.2f} s, to gcovr's {times['gcovr']:.1f} s", times["ours"] / times["gcovr"], 0.2)
        target(f"{form}, growth", times["large"] / times["ours"], 12)
    run(DATA, "report", small, "--lcov=small.info")
    times = paired({"ours": [DATA, "report", "small.info", "--html=pages"],
                    "genhtml": ["genhtml", "--branch-coverage", "-o", "genhtml", "small.info"]}, 5)
    target(f"HTML from LCOV, {times['ours']:.2f} s, to genhtml's {times['genhtml']:.1f} s", times["ours"] / times["genhtml"], 0.2)


def opening_pages() -> None:
    """Chromium's whole run for the index of a report."""
    commands = {}
    for files in 1, 5000:
        sources = [Path(f"tree/{index % 50}/{index}.c").resolve() for index in range(files)]
        for source in sources:
            source.parent.mkdir(parents=True, exist_ok=True)
            source.write_text("run();\nmissed();\n")
        Path("tree.info").write_text("".join(f"SF:{source}\nDA:1,1\nDA:2,0\nend_of_record\n" for source in sources))
        run(DATA, "report", "tree.info", f"--html=tree{files}")
        commands[str(files)] = ["sh", "-c", '"$@" 2> chromium.log', "sh", "chromium", "--headless", "--no-sandbox",
                                "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=chromium", "--screenshot=index.png",
                                Path(f"tree{files}/index.html").resolve().as_uri()]
    heading("files", *commands)
    row("seconds", *paired(commands, 5).values())


BENCHMARKS = [outputs, opening_pages]
